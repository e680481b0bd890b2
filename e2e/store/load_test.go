//go:build linux

package store_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

// fillMonth records made-up calls of ten intents and two callers. A tenth of them await review.
func fillMonth(t *testing.T, location string, calls int) {
	kept, err := store.Open(location)
	must(t, err)
	kept.Start(spec.Keeping{Content: spec.KeepNone, Days: 31}, slog.New(slog.DiscardHandler))
	const month = 30 * 24 * time.Hour
	random, start := rand.New(rand.NewPCG(14, 5)), time.Now().Add(-month)
	for i := range calls {
		record := &engine.Record{Call: engine.Call{Caller: fmt.Sprint("app-", random.IntN(2))}, Report: engine.Report{
			ID:     callid.New(start.Add(month / time.Duration(calls) * time.Duration(i))),
			Intent: fmt.Sprint("intent-", random.IntN(10)), Revision: fmt.Sprintf("%012x", i*10/calls), Provider: "test", Model: "model",
			Ending: engine.EndPassed, Attempts: make([]engine.Attempt, 1), ModelCalls: 1, CostUSD: new(0.001),
			Usage: provider.Usage{InputTokens: 500, OutputTokens: 50}, ElapsedMS: int64(800 * math.Exp(random.NormFloat64()/2)),
		}}
		if r := &record.Report; i%10 < 2 {
			r.Ending, r.Issues = []engine.Ending{engine.EndReview, engine.EndChecksFailed}[i%10], []engine.Issue{{Check: fmt.Sprint("rule-", random.IntN(8))}}
		} else if i%100 == 99 {
			r.Tags = map[string]string{"customer": fmt.Sprint(random.IntN(1000))}
		}
		for record.Report.Outcome = record.Report.Ending.Outcome(); kept.Record(t.Context(), record) != nil; {
			time.Sleep(100 * time.Millisecond) // the buffer is full
		}
	}
	must(t, kept.Close())
	storetest.Exec(t, location, `INSERT INTO intentd_reviews (id, intent, revision, caller, status)
		SELECT id, intent, revision, caller, 'pending' FROM intentd_calls WHERE ending = 'review'`)
}

func TestAMonthOfCalls(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		calls := 5000
		if fullSize {
			calls = 10_000_000
		}
		fillMonth(t, location, calls)
		if info, err := os.Stat(location); err == nil {
			t.Logf("%d calls take %d MB", calls, info.Size()>>20)
		}
		lastHours := callid.Floor(time.Now().Add(-48 * time.Hour))
		for _, c := range []struct {
			command string
			want    int // the calls that it sums up or lists, or 0 for some
		}{
			{"stats", calls}, {"stats --by day", calls}, {"stats --since 7d --by revision", 0}, {"stats intent-3 --since 90m", 0}, {"stats --by tag:customer", calls / 100},
			{"calls", 50}, {"calls --intent intent-3 --outcome failed --limit 5", 5}, {"calls --tag customer=17", 0},
			{"review list", 50}, {"review list --limit 5 --after " + lastHours, 5}, {"review list --intent intent-3 --limit 5", 5},
		} {
			command, started := exec.Command(built.Binary, append(strings.Fields(c.command), "--json", "--store", location)...), time.Now()
			output, err := command.Output()
			must(t, err)
			t.Logf("%-60.60s %6v, of CPU %v", c.command, time.Since(started).Round(time.Millisecond),
				(command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Round(time.Millisecond))
			var got struct{ Calls, Reviews any }
			must(t, json.Unmarshal(output, &got))
			if n := count(got.Calls) + count(got.Reviews); c.want > 0 && n != c.want {
				t.Errorf("%s gives %d, want %d", c.command, n, c.want)
			}
		}
	})
}

func count(field any) int {
	list, _ := field.([]any)
	number, _ := field.(float64)
	return len(list) + int(number)
}
