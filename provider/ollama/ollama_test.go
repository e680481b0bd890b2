package ollama_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/codectest"
	"github.com/intentd/intentd/provider/ollama"
	"github.com/intentd/intentd/provider/providertest"
	"github.com/intentd/intentd/provider/transport"
)

// With a fixed context each call is one request, as the shared suites expect.
var service = providertest.Service{
	New: func(config transport.Config) provider.Provider {
		return ollama.New(config, ollama.WithContextTokens(8192))
	},
	Model:   "qwen",
	Replies: codectest.Replies(),
}

func TestConformance(t *testing.T) { providertest.Run(t, service) }
func TestReplies(t *testing.T)     { codectest.Readings(t, service) }
func TestStreams(t *testing.T)     { codectest.Streams(t, service) }
func BenchmarkCall(b *testing.B)   { codectest.Benchmark(b, service) }

func FuzzReply(f *testing.F) {
	growing := service
	growing.New = func(config transport.Config) provider.Provider { return ollama.New(config) }
	codectest.Fuzz(f, growing)
}

func TestRequests(t *testing.T) {
	codectest.Requests(t, "ollama", service, transport.Config{}, "text", "schema", "sampling", "effort", "no-effort", "image", "files", "history", "watched")
}

// server stands in for an Ollama whose model makes a token of each byte. The
// tests in e2e/ollama hold the same behaviour against a real one.
type server struct {
	modelContext int
	memory       int  // the largest context that fits, if not all do
	noShow       bool // behind a proxy that passes on only chats
	old          bool // from before `truncate`
	vision       bool
	replyTokens  int

	sizes []int // the context that each chat asked for
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	status, body := s.answer(request)
	recorder := httptest.NewRecorder()
	recorder.WriteHeader(status)
	_, err := recorder.WriteString(body)
	return recorder.Result(), err
}

func (s *server) answer(request *http.Request) (int, string) {
	if request.URL.Path == "/api/show" && !s.noShow {
		return 200, fmt.Sprintf(`{"capabilities":["completion",%q],"model_info":{"general.architecture":"x","x.context_length":%d}}`,
			map[bool]string{true: "vision", false: "tools"}[s.vision], s.modelContext)
	}
	var chat struct {
		Messages []struct{ Content string }
		Truncate *bool
		Options  map[string]int
	}
	if request.URL.Path != "/api/chat" || json.NewDecoder(request.Body).Decode(&chat) != nil {
		return 404, "page not found"
	}
	s.sizes = append(s.sizes, chat.Options["num_ctx"])
	size, read := min(cmp.Or(chat.Options["num_ctx"], 4096), s.modelContext), len(chat.Messages[0].Content)
	switch {
	case s.memory > 0 && size > s.memory:
		return 500, `{"error":"model requires more system memory (41.2 GiB) than is available (14.0 GiB)"}`
	case read > size && !s.old && chat.Truncate != nil && !*chat.Truncate:
		return 400, `{"error":"the input length exceeds the context length"}`
	}
	read = min(read, size)
	written, reason := min(s.replyTokens, size-read, cmp.Or(chat.Options["num_predict"], size)), "stop"
	if written < s.replyTokens {
		reason = "length"
	}
	return 200, fmt.Sprintf(`{"message":{"content":"a"},"done_reason":%q,"prompt_eval_count":%d,"eval_count":%d}`, reason, read, written)
}

func TestTheContextGrowsToFit(t *testing.T) {
	const endless = 1 << 30
	for name, test := range map[string]struct {
		server       server
		fixed, limit int
		inputs       []int  // the tokens of each call
		sizes        []int  // asked for; 0 leaves it to the server
		last         string // what became of the last call
	}{
		"short calls leave it alone": {server: server{}, inputs: []int{10, 4000}, sizes: []int{0, 0}, last: "complete"},
		"it grows once and stays":    {server: server{}, inputs: []int{10, 6000, 10, 7000}, sizes: []int{0, 0, 8192, 8192, 8192}, last: "complete"},
		"a long input starts larger": {server: server{}, inputs: []int{15_000, 10}, sizes: []int{16384, 16384}, last: "complete"},
		"up to the model's own":      {server: server{modelContext: 20_000}, inputs: []int{19_000}, sizes: []int{16384, 20_000}, last: "complete"},
		"and no further":             {server: server{}, inputs: []int{40_000}, sizes: []int{32768}, last: "too long for the context of 32768 tokens"},
		"a failure is forgotten":     {server: server{}, inputs: []int{40_000, 10}, sizes: []int{32768, 0}, last: "complete"},
		"with no word on the model":  {server: server{noShow: true}, inputs: []int{40_000}, sizes: []int{32768, 65536}, last: "use a model that takes more"},
		"too little memory":          {server: server{memory: 8192}, inputs: []int{15_000}, sizes: []int{16384}, last: "rejected: Ollama has too little memory"},
		"a server that still cuts":   {server: server{old: true}, inputs: []int{6000}, sizes: []int{0, 8192}, last: "complete"},
		"room for the reply":         {server: server{replyTokens: 500}, inputs: []int{4000}, sizes: []int{0, 8192}, last: "complete"},
		"room for a long limit":      {server: server{replyTokens: 9000}, limit: 10_000, inputs: []int{10}, sizes: []int{0, 16384}, last: "complete"},
		"none past the limit":        {server: server{replyTokens: 500}, limit: 100, inputs: []int{10}, sizes: []int{0}, last: "cut_off []"},
		"none for an endless reply":  {server: server{replyTokens: endless}, inputs: []int{10, 10}, sizes: []int{0, 8192, 8192}, last: "cut_off []"},
		"a fixed size is kept":       {server: server{}, fixed: 5000, inputs: []int{10, 6000}, sizes: []int{5000, 5000}, last: "raise or remove `context_tokens`"},
		"a fixed size that fills":    {server: server{replyTokens: 500}, fixed: 5000, inputs: []int{4900}, sizes: []int{5000}, last: "cut_off [the input and the reply filled"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &test.server
			s.modelContext = cmp.Or(s.modelContext, 32768)
			p := ollama.New(transport.Config{HTTPClient: &http.Client{Transport: s}}, ollama.WithContextTokens(test.fixed))
			var last string
			for _, tokens := range test.inputs {
				reply, err := p.Complete(t.Context(), &provider.Request{
					Model: "m", MaxOutputTokens: test.limit, Messages: []provider.Message{{Role: provider.User, Text: strings.Repeat("a", tokens)}},
				})
				last = fmt.Sprint(reply.Stop, " ", reply.Warnings)
				if failed, ok := errors.AsType[*provider.Error](err); ok {
					last = fmt.Sprintf("%s: %s", failed.Fault, failed.Message)
				} else if reply.Usage.InputTokens < tokens {
					t.Errorf("%d tokens were cut to %d", tokens, reply.Usage.InputTokens)
				}
			}
			if !slices.Equal(s.sizes, test.sizes) || !strings.Contains(last, test.last) {
				t.Errorf("got %q with the sizes %v, want %q with %v", last, s.sizes, test.last, test.sizes)
			}
		})
	}
}

func TestImagesGoOnlyToAModelThatSees(t *testing.T) {
	for _, vision := range []bool{true, false} {
		s := &server{modelContext: 32768, vision: vision}
		_, err := ollama.New(transport.Config{HTTPClient: &http.Client{Transport: s}}).Complete(t.Context(), codectest.Request(t, "image", "m"))
		if refused := strings.Contains(fmt.Sprint(err), "cannot take images"); refused == vision || (len(s.sizes) == 1) != vision {
			t.Errorf("with vision %t: got the error %v after %d chats", vision, err, len(s.sizes))
		}
	}
}
