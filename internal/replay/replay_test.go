package replay_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/replay"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

const base = "prompt: Pick a number.\noutput: {fields: {n: integer}}\nlimits: {attempts: 2}\n"

// small is a rule that n is under 10.
func small(onFail string) string {
	return "rules: [{name: small, rule: output.n < 10, message: Too large., on_fail: " + onFail + "}]\n"
}

func answers(numbers ...int) (replies []scripted.Reply) {
	for _, n := range numbers {
		replies = append(replies, scripted.Answer(fmt.Sprintf(`{"n": %d}`, n)))
	}
	return replies
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func catalogOf(intent string, options ...loader.Option) *loader.Catalog {
	return must(loader.OpenFS(fstest.MapFS{"it.yaml": {Data: []byte(intent)}}, append(options, loader.WithoutWatching())...))
}

// logOf returns the log of one call, made by an app in which the validator `odd` rejects even
// numbers, just after midnight on 2 October in a zone where UTC is still on the first.
func logOf(t testing.TB, intent string, replies []scripted.Reply) []byte {
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	log, validators := must(calllog.Open(path)), registry.New()
	defer log.Close()
	registry.Add(validators, "odd", func(_ context.Context, answer json.RawMessage, _ registry.Call) ([]string, error) {
		if answer[len(answer)-2]%2 == 0 {
			return []string{"It is even."}, nil
		}
		return nil, nil
	})
	model, zone := scripted.New(replies...), time.FixedZone("", 2*3600)
	catalog := catalogOf(intent, loader.WithConfig(&spec.Config{Timezone: zone}), loader.WithRegistry(validators),
		loader.WithProvider("test", model), loader.WithModels("test/model"), loader.WithObserver(log.Observer()))
	defer catalog.Close()
	result := catalog.Run(t.Context(), "it", "input", engine.At(time.Date(2020, 10, 2, 0, 30, 0, 0, zone)))
	if err := model.Err(); err != nil {
		t.Fatal(err, result.Err())
	}
	return must(os.ReadFile(path))
}

func finderOf(intent string) replay.Finder {
	return func(name string, offset int) (*loader.Revision, error) {
		catalog := catalogOf(intent, loader.Only(), loader.WithConfig(&spec.Config{Timezone: time.FixedZone("", offset), AppValidators: []string{"odd"}}))
		revision, problems := catalog.Draft(name, nil)
		if revision == nil {
			return nil, problems
		}
		return revision, catalog.Close()
	}
}

func TestWhatCountsAsAChange(t *testing.T) {
	const judged, validated = "judge: always\n", "validators: [odd]\n"
	const clock = `rules: [{name: clock, rule: 'today == date("2020-10-02")', message: Wrong day.}]`
	twiceRejected := []scripted.Reply{answers(1)[0], scripted.Verdict("No."), answers(2)[0], scripted.Verdict("No.")}
	for _, c := range []struct {
		name, then, now string
		replies         []scripted.Reply
		want            string
	}{
		{"a new rule", "", small("retry"), answers(20), "outcome passed>failed map[small:1]"},
		{"a new review rule", "", small("review"), answers(20), "outcome passed>review map[small:1]"},
		{"a new warning", "", small("warn"), answers(20), "warning passed>passed map[small:1]"},
		{"a warning removed", small("warn"), "", answers(20), "warning passed>passed map[small:1] relaxed"},
		{"a warning reworded", small("warn"), strings.Replace(small("warn"), "Too", "Very", 1), answers(20), ""},
		{"a validator's warning", "validators: [{name: odd, on_fail: warn}]", "", answers(2), ""},
		{"a warning becomes a failure", small("warn"), small("stop"), answers(20), "outcome passed>failed map[small:1]"},
		{"review becomes a warning", small("review"), small("warn"), answers(20), "outcome review>passed map[small:1] relaxed, warning review>passed map[small:1]"},
		{"a new input schema", "", "input: integer", answers(1), "outcome passed>failed map[input:1]"},
		{"a rule removed", small("retry"), "", answers(20, 30), "outcome failed>passed map[small:1] relaxed"},
		{"a review rule removed", small("review"), "", answers(20), "outcome review>passed map[small:1] relaxed"},
		{"a repair no longer asked for", small("retry"), "", answers(20, 2), "earlier_reply passed>passed map[small:1] relaxed"},
		{"retry becomes review", small("retry"), small("review"), answers(20, 2), "outcome passed>review map[small:1]"},
		{"retry becomes stop", small("retry"), small("stop"), answers(20, 2), "outcome passed>failed map[small:1]"},
		{"retry gains a review", small("retry"), small("retry_then_review"), answers(20, 30), "outcome failed>review map[small:1] relaxed"},
		{"stop gains a retry", small("stop"), small("retry_then_review"), answers(20), "outcome failed>review map[small:1] relaxed"},
		{"repaired before a review", small("retry_then_review"), small("retry_then_review"), answers(20, 2), ""},
		{"held after a retry", small("retry_then_review"), "", answers(20, 30), "outcome review>passed map[small:1] relaxed"},
		{"an adjustment", "", "adjust: [{set: {n: 5}, reason: Five.}]", answers(1), "value passed>passed map[]"},
		{"the call's own day", clock, clock, answers(1), ""},
		{"failed by the judge", judged, "", twiceRejected, ""},
		{"failed by a validator", validated, "", answers(2, 4), ""},
		{"failed by a validator and a rule", validated + small("retry"), validated, answers(20, 40), ""},
		{"held by a validator", "validators: [{name: odd, on_fail: review}]", "", answers(2), ""},
		{"cut off", "", "", []scripted.Reply{scripted.CutOff(`{"n": 1}`), answers(2)[0]}, ""},
		{"never answered", "", small("retry"), []scripted.Reply{scripted.Error("down")}, ""},
		{"a retry never answered", small("retry_then_review"), small("retry_then_review"), append(answers(20), scripted.Error("down")), ""},
		{"a retry no longer needed", small("retry"), "", append(answers(20), scripted.Error("down")), "outcome failed>passed map[small:1] relaxed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			log := logOf(t, base+c.then, c.replies)
			for intent, want := range map[string]string{c.then: "", c.now: c.want} {
				report := must(replay.Run(t.Context(), calllog.Read(bytes.NewReader(log)), finderOf(base+intent), 1))
				var got []byte
				for _, change := range report.Changes {
					if got != nil {
						got = append(got, ", "...)
					}
					if got = fmt.Appendf(got, "%s %s>%s %v", change.Kind, change.From, change.To, change.Checks); change.Relaxed {
						got = append(got, " relaxed"...)
					}
				}
				if string(got) != want || (report.Changed == 1) != (strings.HasPrefix(want, "outcome") || strings.HasPrefix(want, "earlier_reply")) {
					t.Errorf("against %q: got %q with %d changed, want %q", intent, got, report.Changed, want)
				}
			}
		})
	}
}

func TestWhatCannotBeJudgedIsCounted(t *testing.T) {
	log := logOf(t, base+"judge: always\nvalidators: [odd]", append(answers(1), scripted.Verdict()))
	log = append(log, logOf(t, base, []scripted.Reply{scripted.Refusal("No.")})...)
	log = append(log, log[:50]...)
	report := must(replay.Run(t.Context(), calllog.Read(bytes.NewReader(log)), finderOf(base+"system: Be brief."), 1))
	if want := (replay.Unknown{TornLines: 1, NoReply: 1, PromptChanged: 1, Judged: 1, Validated: 1}); report.Unknown != want || report.Replayed != 1 {
		t.Errorf("got %+v", report)
	}
}

// repeated reads as a line again and again.
type repeated struct {
	line       []byte
	sent, size int
}

func (r *repeated) Read(p []byte) (int, error) {
	if r.sent == r.size {
		return 0, io.EOF
	}
	n := copy(p, r.line[r.sent%len(r.line):])
	r.sent += n
	return n, nil
}

func TestNothingIsKeptOfEachCall(t *testing.T) {
	line := logOf(t, base, answers(20))
	var heaps []int64
	calls := func(yield func(calllog.Entry, error) bool) {
		for entry, err := range calllog.Read(&repeated{line: line, size: 5000 * len(line)}) {
			if yield(entry, err); entry.Line == 100 || entry.Line == 5000 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				heaps = append(heaps, int64(stats.HeapAlloc))
			}
		}
	}
	if report := must(replay.Run(t.Context(), calls, finderOf(base+small("retry")), 3)); report.Changed != 5000 || heaps[1]-heaps[0] > 200_000 {
		t.Errorf("%d changed, and the heap grew by %d bytes", report.Changed, heaps[1]-heaps[0])
	}
}

func BenchmarkReplay(b *testing.B) {
	line := logOf(b, base+small("retry"), answers(2))
	b.ResetTimer()
	must(replay.Run(b.Context(), calllog.Read(&repeated{line: line, size: b.N * len(line)}), finderOf(base+small("retry")), 3))
}
