// Package codectest holds the golden, fuzz and speed tests that each codec runs on itself.
package codectest

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/playback"
	"github.com/intentd/intentd/provider/providertest"
	"github.com/intentd/intentd/provider/transport"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

// Replies returns the reply fixtures of the package under test.
func Replies() fs.FS { return os.DirFS("testdata/replies") }

// Request returns one of the calls that all codecs share.
func Request(t testing.TB, name, model string) *provider.Request {
	t.Helper()
	data, err := os.ReadFile("../testdata/requests/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	call := struct {
		provider.Request
		Watched bool
	}{Request: provider.Request{Model: model}}
	if err := json.Unmarshal(data, &call); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if call.Watched {
		call.Watcher = new(Watcher)
	}
	return &call.Request
}

// Requests compares what is sent for the named calls with testdata/VARIANT.golden.
func Requests(t *testing.T, variant string, service providertest.Service, config transport.Config, calls ...string) {
	t.Helper()
	var out strings.Builder
	var firstURL string
	for i, name := range calls {
		server := playback.New(playback.Load(t, service.Replies, "answer.http"))
		config.HTTPClient = server.Client()
		reply, err := service.New(config).Complete(t.Context(), Request(t, name, service.Model))
		if err != nil {
			fmt.Fprintf(&out, "\n# %s\n%s", name, describeError(t, err))
			continue
		}
		requests := server.Requests()
		sent := requests[len(requests)-1] // a codec may first ask about the model
		if i == 0 {
			firstURL = sent.URL
			fmt.Fprintf(&out, "POST %s\n", sent.URL)
			for _, header := range slices.Sorted(maps.Keys(sent.Header)) {
				fmt.Fprintf(&out, "%s: %s\n", header, sent.Header.Get(header))
			}
		}
		if _, err := jsonval.Parse(sent.Body); err != nil {
			t.Errorf("%s: the body is not usable JSON: %v", name, err)
		}
		fmt.Fprintf(&out, "\n# %s\n%s\n", name, sent.Body)
		if sent.URL != firstURL {
			fmt.Fprintf(&out, "to %s\n", sent.URL)
		}
		for _, warning := range reply.Warnings {
			fmt.Fprintf(&out, "warning: %s\n", warning)
		}
	}
	checkGolden(t, "testdata/"+variant+".golden", out.String())
}

// Readings compares what is made of every reply fixture with testdata/replies.golden.
func Readings(t *testing.T, service providertest.Service) {
	var out strings.Builder
	for _, name := range fixtures(t, service) {
		synctest.Test(t, func(t *testing.T) {
			server := playback.New(playback.Load(t, service.Replies, name))
			reply, err := connect(service, server.Client()).Complete(t.Context(), question(service))
			fmt.Fprintf(&out, "# %s, requests: %d\n", name, len(server.Requests()))
			if err != nil {
				fmt.Fprintln(&out, describeError(t, err))
				return
			}
			fmt.Fprintf(&out, "%s: %q by %q\n", reply.Stop, reply.Text, reply.Model)
			if reply.Detail != "" {
				fmt.Fprintln(&out, "detail:", reply.Detail)
			}
			fmt.Fprintln(&out, describeUsage(reply.Usage))
		})
	}
	checkGolden(t, "testdata/replies.golden", out.String())
}

func describeError(t *testing.T, err error) string {
	failed, ok := errors.AsType[*provider.Error](err)
	if !ok {
		t.Fatalf("%#v is not a *provider.Error", err)
	}
	return fmt.Sprintf("%s: %s\n%s", failed.Fault, failed.Message, describeUsage(failed.Usage))
}

func describeUsage(u provider.Usage) string {
	if u == (provider.Usage{}) {
		return ""
	}
	return fmt.Sprintf("tokens: %d in (%d cached, %d written), %d out (%d reasoning)\n", u.InputTokens, u.CachedTokens, u.CacheWriteTokens, u.OutputTokens, u.ReasoningTokens)
}

const key = "key-0123456789abcdefghijklmn"

func connect(service providertest.Service, client *http.Client) provider.Provider {
	return service.New(transport.Config{BaseURL: "https://service.test/v1", APIKey: key, HTTPClient: client})
}

func question(service providertest.Service) *provider.Request {
	return &provider.Request{Model: service.Model, Messages: []provider.Message{{Role: provider.User, Text: "Well?"}}}
}

func fixtures(t testing.TB, service providertest.Service) []string {
	names, err := fs.Glob(service.Replies, "*.http")
	if err != nil || len(names) == 0 {
		t.Fatalf("no reply fixtures: %v", err)
	}
	return names
}

// Fuzz checks that any response at all leads to a sound reply or error.
func Fuzz(f *testing.F, service providertest.Service) {
	for _, name := range fixtures(f, service) {
		seed := playback.Load(f, service.Replies, name)
		f.Add(uint16(seed.Status), seed.Body)
	}
	for _, stream := range streams(f) {
		f.Add(uint16(http.StatusOK), stream)
	}
	f.Add(uint16(http.StatusUnauthorized), `{"error":"`+key+`"}`)
	stops := []provider.Stop{provider.Complete, provider.CutOff, provider.Refused, provider.Interrupted, provider.BrokeSchema}

	f.Fuzz(func(t *testing.T, status uint16, body string) {
		server := playback.New(playback.Response{Status: int(status), Body: body}.With("X-Should-Retry", "false"))
		req, watcher := question(service), new(Watcher)
		if strings.Contains(body, "data:") || strings.Contains(body, "}\n{") {
			req.Watcher = watcher
		}
		reply, err := connect(service, server.Client()).Complete(t.Context(), req)
		if strings.Contains(fmt.Sprint(reply, err, watcher.Ever), key) {
			t.Errorf("the key is in %+v or %v", reply, err)
		}
		usage := reply.Usage
		if failed, ok := errors.AsType[*provider.Error](err); ok {
			usage = failed.Usage
		} else if err != nil || !slices.Contains(stops, reply.Stop) {
			t.Errorf("got %+v and the error %#v", reply, err)
		}
		if reply.Stop == provider.Complete && status/100 != 2 {
			t.Errorf("status %d gave a complete reply", status)
		}
		if min(usage.InputTokens, usage.OutputTokens, usage.CachedTokens, usage.CacheWriteTokens, usage.ReasoningTokens) < 0 {
			t.Errorf("the usage is %+v", usage)
		}
	})
}

// Benchmark times a whole call with no network, for answers of three sizes.
func Benchmark(b *testing.B, service providertest.Service) {
	answer := playback.Load(b, service.Replies, "answer.http").Body
	req := Request(b, "schema", service.Model)
	for _, lines := range []int{1, 20, 2000} {
		text := strings.Repeat(`{\"sku\":\"A-1192\",\"description\":\"Hex bolt, zinc plated\",\"quantity\":40,\"unit_price\":0.35},`, lines)
		p := connect(service, &http.Client{Transport: canned(strings.Replace(answer, "forty-two", text, 1))})
		b.Run(fmt.Sprint("lines=", lines), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := p.Complete(b.Context(), req); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// canned answers every request with itself, and records nothing.
type canned string

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(c))), ContentLength: int64(len(c))}, nil
}
