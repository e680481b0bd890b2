package server_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/spec"
)

func Example() {
	catalog, err := loader.Open("../intents")
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close()

	intents := server.New(catalog, server.Config{Tokens: []string{"a-long-random-string"}})
	defer intents.Close()
	mux := http.NewServeMux()
	mux.Handle("/ai/", http.StripPrefix("/ai", intents))

	body := `{"input": {"message": "I was charged twice"}, "reply": "{\"intent\": \"billing\", \"confidence\": 1.4}"}`
	request := httptest.NewRequest(http.MethodPost, "/ai/v1/intents/route-message/verify", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer a-long-random-string")
	response := httptest.NewRecorder()
	mux.ServeHTTP(response, request)
	fmt.Println(response.Code)
	// Output: 422
}

func ExampleServer_SetTokens() {
	catalog, err := loader.Open("../intents")
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close()

	intents := server.New(catalog, server.Config{})
	defer intents.Close()
	err = intents.SetTokens([]spec.Token{
		{Name: "checkout", Secret: "a-long-random-string", Intents: spec.Scope{"orders/*"}},
	})
	if err != nil {
		fmt.Println(err)
	}

	request := httptest.NewRequest(http.MethodGet, "/v1/intents/route-message", nil)
	request.Header.Set("Authorization", "Bearer a-long-random-string")
	response := httptest.NewRecorder()
	intents.ServeHTTP(response, request)
	fmt.Println(response.Code)
	// Output: 404
}
