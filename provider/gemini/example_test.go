package gemini_test

import (
	"fmt"
	"os"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/gemini"
	"github.com/intentd/intentd/provider/transport"
)

// Pass the provider to loader.WithProvider. Preview shows a request without sending it.
func ExampleNew() {
	service := gemini.New(transport.Config{APIKey: os.Getenv("GEMINI_API_KEY")}, gemini.WithVersion("v1"))

	url, _, err := service.Preview(&provider.Request{
		Model:    "gemini-3.8-flash",
		Messages: []provider.Message{{Role: provider.User, Text: "Hello"}},
	})
	fmt.Println(url, err)
	// Output: https://generativelanguage.googleapis.com/v1/models/gemini-3.8-flash:generateContent <nil>
}
