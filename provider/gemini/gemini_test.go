package gemini_test

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/gemini"
	"github.com/intentd/intentd/provider/internal/codectest"
	"github.com/intentd/intentd/provider/internal/playback"
	"github.com/intentd/intentd/provider/providertest"
	"github.com/intentd/intentd/provider/transport"
)

var service = providertest.Service{
	New:     func(config transport.Config) provider.Provider { return gemini.New(config) },
	Model:   "gemini-3.5-flash-lite",
	Replies: codectest.Replies(),
}

func TestConformance(t *testing.T) { providertest.Run(t, service) }
func TestReplies(t *testing.T)     { codectest.Readings(t, service) }
func TestStreams(t *testing.T)     { codectest.Streams(t, service) }
func FuzzReply(f *testing.F)       { codectest.Fuzz(f, service) }
func BenchmarkCall(b *testing.B)   { codectest.Benchmark(b, service) }

func TestRequests(t *testing.T) {
	at := func(base string) transport.Config { return transport.Config{BaseURL: base, APIKey: "KEY"} }
	codectest.Requests(t, "gemini", service, at(""), "text", "schema", "sampling", "effort", "no-effort", "image", "files", "history", "watched")
	codectest.Requests(t, "vertex", service, at("https://aiplatform.googleapis.com/v1beta1/projects/shop/locations/global/publishers/google"), "text", "watched")
}

func fixture(t *testing.T, name string) playback.Response {
	return playback.Load(t, service.Replies, name+".http")
}

func call(t *testing.T, limit int, responses ...playback.Response) (provider.Reply, []playback.Request, error) {
	server := playback.New(responses...)
	req := codectest.Request(t, "text", service.Model)
	req.MaxOutputTokens = limit
	reply, err := gemini.New(transport.Config{APIKey: "KEY", HTTPClient: server.Client()}).Complete(t.Context(), req)
	return reply, server.Requests(), err
}

func TestSegmentsAreJoined(t *testing.T) {
	reply, sent, err := call(t, 0, fixture(t, "segment"), fixture(t, "answer"))
	if err != nil || reply.Stop != provider.Complete || reply.Text != "six times seven is forty-two" || reply.Usage.Total() != 2*17 {
		t.Fatalf("got %+v and the error %v", reply, err)
	}
	if want := strings.TrimSuffix(sent[0].Body, "}") + `,"continuationToken":"bmV4dA=="}`; sent[1].Body != want {
		t.Errorf("the second request is %s, want %s", sent[1].Body, want)
	}
}

func TestSegmentsEnd(t *testing.T) {
	endless := make([]playback.Response, 100)
	for i := range endless {
		endless[i] = fixture(t, "segment")
		endless[i].Body = strings.Replace(endless[i].Body, "bmV4dA==", strconv.Itoa(i), 1)
	}
	for limit, want := range map[int]int{12: 3, 0: 64} {
		reply, sent, err := call(t, limit, endless...)
		if err != nil || reply.Stop != provider.CutOff || len(sent) != want {
			t.Errorf("with a limit of %d tokens: got %q after %d requests and the error %v, want a cut-off after %d", limit, reply.Stop, len(sent), err, want)
		}
	}
}

func TestSegmentsStayBilledAfterAFailure(t *testing.T) {
	half := fixture(t, "segment")
	half.Body = strings.Replace(half.Body, "six", strings.Repeat("a", provider.MaxReplyBytes/2), 1)
	for _, test := range []struct {
		second playback.Response
		fault  provider.Fault
		tokens int
	}{{fixture(t, "quota"), provider.OutOfQuota, 17}, {half, provider.Rejected, 2 * 17}} {
		_, _, err := call(t, 0, half, test.second)
		if failed, ok := errors.AsType[*provider.Error](err); !ok || failed.Fault != test.fault || failed.Usage.Total() != test.tokens {
			t.Errorf("got %#v, want the fault %q with %d tokens", err, test.fault, test.tokens)
		}
	}
}

func TestRetryInfoIsHeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, sent, err := call(t, 0, fixture(t, "retry-info"), fixture(t, "answer"))
		if err != nil {
			t.Fatal(err)
		}
		if pause := sent[1].At.Sub(sent[0].At); pause < 34*time.Second || pause > 38*time.Second {
			t.Errorf("the pause was %v, want about 34s", pause)
		}
	})
}

func TestModelNameStaysInItsPlace(t *testing.T) {
	const models = "https://generativelanguage.googleapis.com/v1/models/"
	for model, want := range map[string]string{
		"models/gemini-4-neon": models + "gemini-4-neon:generateContent",
		"a?b#c":                models + "a%3Fb%23c:generateContent",
		"../files/x":           "",
	} {
		url, _, err := gemini.New(transport.Config{}, gemini.WithVersion("v1")).Preview(codectest.Request(t, "text", model))
		if url != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q and the error %v, want %q", model, url, err, want)
		}
	}
}

func TestARetriedSegmentLeavesTheEarlierOnesWatched(t *testing.T) {
	stream := func(name string) playback.Response {
		body, err := os.ReadFile("testdata/streams/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		return playback.Response{Status: 200, Body: string(body)}
	}
	synctest.Test(t, func(t *testing.T) {
		server := playback.New(stream("segment"), stream("error-in-200"), stream("answer"))
		req := codectest.Request(t, "watched", service.Model)
		reply, err := gemini.New(transport.Config{APIKey: "KEY", HTTPClient: server.Client()}).Complete(t.Context(), req)
		if shown := req.Watcher.(*codectest.Watcher).Text; err != nil || shown != reply.Text || shown != "six times seven is forty-two" {
			t.Errorf("got %+v and the error %v, having shown %q", reply, err, shown)
		}
	})
}
