package codectest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/playback"
	"github.com/intentd/intentd/provider/providertest"
)

// Watcher records what it is told.
type Watcher struct {
	Text string // since the last restart
	Ever string
}

// Append implements [provider.Watcher].
func (w *Watcher) Append(text string) { w.Text, w.Ever = w.Text+text, w.Ever+text }

// Restart implements [provider.Watcher].
func (w *Watcher) Restart() { w.Text = "" }

// streams returns testdata/streams, by name. Each says the same as the reply fixture of its name.
func streams(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("testdata/streams/*.txt")
	found := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found[strings.TrimSuffix(filepath.Base(path), ".txt")] = string(data)
	}
	return found
}

// outcome is what came of one call.
type outcome struct {
	Watcher
	reply provider.Reply
	err   error
}

func (o outcome) String() string { return fmt.Sprintf("%+v and the error %+v", o.reply, o.err) }

func (o outcome) fault() provider.Fault {
	if failed, ok := errors.AsType[*provider.Error](o.err); ok {
		return failed.Fault
	}
	return ""
}

// Streams checks that watching a call changes nothing about its outcome,
// wherever the stream is split, and that a stream which dies is no answer.
func Streams(t *testing.T, service providertest.Service) {
	call := func(watched bool, responses ...playback.Response) (o outcome) {
		req := question(service)
		if watched {
			req.Watcher = &o.Watcher
		}
		synctest.Test(t, func(t *testing.T) {
			o.reply, o.err = connect(service, playback.New(responses...).Client()).Complete(t.Context(), req)
		})
		return o
	}
	same := func(what string, got, want outcome) {
		t.Helper()
		if got.String() != want.String() || got.Text != want.reply.Text && want.reply.Stop != provider.BrokeSchema {
			t.Fatalf("%s: got %v, having shown %q\nwant %v", what, got, got.Text, want)
		}
	}
	ok := func(body string) playback.Response { return playback.Response{Status: 200, Body: body} }

	for _, name := range fixtures(t, service) {
		whole := playback.Load(t, service.Replies, name)
		same(name+" from a server that does not stream", call(true, whole), call(false, whole))
	}
	all := streams(t)
	for name, stream := range all {
		want := call(false, playback.Load(t, service.Replies, name+".http"))
		for at := range len(stream) {
			split := ok(stream)
			split.SplitAt = at
			same(fmt.Sprint(name, " split at ", at), call(true, split), want)

			cut := ok(stream[:at]).With("X-Should-Retry", "false")
			cut.BreaksOff = at%2 == 0
			if got := call(true, cut); got.err == nil {
				same(fmt.Sprint(name, " cut at ", at), got, want)
			} else if got.Text != "" || got.fault() != provider.Unavailable && got.fault() != want.fault() {
				t.Fatalf("%s cut at %d: got %v, having shown %q", name, at, got, got.Text)
			}
		}
	}

	answer := all["answer"]
	half, _, _ := strings.Cut(answer, "y-two")
	if got := call(true, ok(half), ok(answer)); got.reply.Text != "forty-two" || got.Text != "forty-two" || got.Ever != "fortforty-two" {
		t.Errorf("a retry: got %v, having shown %+v", got, got.Watcher)
	}
	leaky := strings.NewReplacer(`"fort"`, `"it is `+key[:9]+`"`, `"y-two"`, `"`+key[9:]+`."`).Replace(answer)
	if got := call(true, ok(leaky)); got.fault() != provider.Rejected || got.Ever != "it is " {
		t.Errorf("a key in two pieces: got %v, having shown %q", got, got.Ever)
	}
}
