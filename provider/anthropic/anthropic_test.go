package anthropic_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/anthropic"
	"github.com/intentd/intentd/provider/internal/codectest"
	"github.com/intentd/intentd/provider/providertest"
	"github.com/intentd/intentd/provider/transport"
)

var service = providertest.Service{
	New:     func(config transport.Config) provider.Provider { return anthropic.New(config) },
	Model:   "claude-haiku-5-5",
	Replies: codectest.Replies(),
}

func TestConformance(t *testing.T) { providertest.Run(t, service) }
func TestReplies(t *testing.T)     { codectest.Readings(t, service) }
func TestStreams(t *testing.T)     { codectest.Streams(t, service) }
func FuzzReply(f *testing.F)       { codectest.Fuzz(f, service) }
func BenchmarkCall(b *testing.B)   { codectest.Benchmark(b, service) }

func TestRequests(t *testing.T) {
	at := func(base string) transport.Config { return transport.Config{BaseURL: base, APIKey: "KEY"} }
	codectest.Requests(t, "anthropic", service, at(""), "text", "schema", "sampling", "effort", "no-effort", "image", "files", "history", "watched")
	codectest.Requests(t, "vertex", service, at("https://aiplatform.googleapis.com/v1/projects/shop/locations/global/publishers/anthropic"), "text", "watched")
	codectest.Requests(t, "gateway", service, at("http://127.0.0.1:8080"), "text")
	codectest.Requests(t, "bedrock", service, at("https://bedrock-mantle.us-east-1.api.aws/anthropic/v1"), "text")
}

func TestOnlyALongStablePrefixIsCached(t *testing.T) {
	long := strings.Repeat("House rules. ", 200)
	for name, test := range map[string]struct {
		system, example string
		stable          int
		want            []string
	}{
		"short":             {"Be brief.", "example", 2, nil},
		"long system":       {long, "example", 0, []string{"/system/0"}},
		"long but varying":  {long, "example", -1, nil},
		"long examples":     {"Be brief.", long, 2, []string{"/messages/1/content/0"}},
		"long history":      {"Be brief.", long, 0, nil},
		"system and a turn": {long, "example", 3, []string{"/messages/2/content/0"}},
	} {
		_, body, err := anthropic.New(transport.Config{}).Preview(&provider.Request{
			Model: "m", System: test.system, Stable: test.stable,
			Messages: []provider.Message{
				{Role: provider.User, Text: test.example},
				{Role: provider.Assistant, Text: "its answer"},
				{Role: provider.User, Text: "an earlier turn"},
				{Role: provider.User, Text: long},
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		sent, err := jsonval.Parse(string(body))
		if err != nil {
			t.Fatal(err)
		}
		blocks := []string{"/system/0", "/messages/0/content/0", "/messages/1/content/0", "/messages/2/content/0", "/messages/2/content/1"}
		marked := slices.DeleteFunc(blocks, func(block string) bool {
			_, ok := sent.At(block + "/cache_control")
			return !ok
		})
		if !slices.Equal(marked, test.want) {
			t.Errorf("%s: %v is marked, want %v", name, marked, test.want)
		}
	}
}
