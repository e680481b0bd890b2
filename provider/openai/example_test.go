package openai_test

import (
	"fmt"
	"os"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

// Pass the provider to loader.WithProvider. Preview shows a request without sending it.
func ExampleNew() {
	service := openai.New(transport.Config{BaseURL: "http://127.0.0.1:8000/v1", APIKey: os.Getenv("VLLM_API_KEY")}, openai.WithFlavor(openai.VLLM))

	url, _, err := service.Preview(&provider.Request{
		Model:    "qwen",
		Messages: []provider.Message{{Role: provider.User, Text: "Hello"}},
	})
	fmt.Println(url, err)
	// Output: http://127.0.0.1:8000/v1/chat/completions <nil>
}
