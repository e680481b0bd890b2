package ollama_test

import (
	"fmt"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/ollama"
	"github.com/intentd/intentd/provider/transport"
)

// Pass the provider to loader.WithProvider. Preview shows a request without sending it.
func ExampleNew() {
	service := ollama.New(transport.Config{MaxConcurrent: 2}, ollama.WithContextTokens(16384))

	url, _, err := service.Preview(&provider.Request{
		Model:    "qwen",
		Messages: []provider.Message{{Role: provider.User, Text: "Hello"}},
	})
	fmt.Println(url, err)
	// Output: http://127.0.0.1:11434/api/chat <nil>
}
