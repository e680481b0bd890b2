package transport_test

import (
	"context"
	"fmt"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/anthropic"
	"github.com/intentd/intentd/provider/transport"
)

// Claude on Vertex, with a token that expires.
func ExampleConfig() {
	fetchToken := func(context.Context) (string, error) { return "a token from your cloud's library", nil }

	claude := anthropic.New(transport.Config{
		BaseURL:       "https://aiplatform.googleapis.com/v1/projects/shop/locations/global/publishers/anthropic",
		Token:         fetchToken,
		MaxConcurrent: 50,
	})

	url, _, err := claude.Preview(&provider.Request{
		Model:    "claude-haiku-5-5",
		Messages: []provider.Message{{Role: provider.User, Text: "Hello"}},
	})
	fmt.Println(url, err)
	// Output: https://aiplatform.googleapis.com/v1/projects/shop/locations/global/publishers/anthropic/models/claude-haiku-5-5:rawPredict <nil>
}
