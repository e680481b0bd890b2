package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/store"
)

// tallier is a scripted model that counts 1, or 99 if it is told to guess.
type tallier struct{}

func (tallier) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (tallier) Complete(_ context.Context, request *provider.Request) (provider.Reply, error) {
	if strings.Contains(request.Messages[0].Text, "Guess") {
		return provider.Reply{Text: `{"count": 99}`, Stop: provider.Complete}, nil
	}
	return provider.Reply{Text: `{"count": 1}`, Stop: provider.Complete}, nil
}

func apples(verb string, limit int) string {
	return fmt.Sprintf(`prompt: %s the apples in the basket.
output: {fields: {count: integer}}
rules: [{name: small, rule: output.count <= %d, message: Count again.}]
limits: {attempts: 1}
`, verb, limit)
}

const unreadable = "prompt: [unclosed\n"

// replica is one program on a store.
type replica struct {
	*loader.Catalog
	t             *testing.T
	dir, location string
	store         *store.Store
	options       []loader.Option
}

func startReplica(t *testing.T, location, text string, options ...loader.Option) *replica {
	r := &replica{t: t, dir: t.TempDir(), location: location, options: options}
	r.write("apples.yaml", text)
	r.start()
	t.Cleanup(r.stop)
	return r
}

func (r *replica) start() {
	r.store = must(store.Open(r.location))
	r.Catalog = must(loader.Open(r.dir, append([]loader.Option{
		loader.WithStore(r.store), loader.WithoutWatching(), loader.WithSettleTime(0), loader.WithLogger(slog.New(slog.DiscardHandler)),
		loader.WithProvider("test", tallier{}), loader.WithModels("test/model"),
	}, r.options...)...))
}

func (r *replica) stop() {
	r.Close()
	r.store.Close()
}

func (r *replica) restart() {
	r.stop()
	r.start()
}

// write deletes the file if there is no text.
func (r *replica) write(file, text string) {
	check(r.t, os.RemoveAll(filepath.Join(r.dir, file)))
	if text != "" {
		check(r.t, os.WriteFile(filepath.Join(r.dir, file), []byte(text), 0o644))
	}
}

func (r *replica) save(text string) {
	r.write("apples.yaml", text)
	check(r.t, r.Reload())
}

func (r *replica) call(times int) (last engine.Report) {
	for range times {
		last = r.Run(r.t.Context(), "apples", "a basket").Report
	}
	return last
}

func (r *replica) accepts(count int) bool {
	return r.Verify(r.t.Context(), "apples", "a basket", fmt.Sprintf(`{"count": %d}`, count)).Success
}

func (r *replica) wantEnding(want engine.Ending) {
	r.t.Helper()
	if got := r.call(1); got.Ending != want {
		r.t.Fatalf("got %s, want %s: %s", got.Ending, want, got.FailureSummary)
	}
}

func (r *replica) awaitState(want loader.RevisionState) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); r.Status()[0].Rollout.State != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("got %+v, want %s", r.Status()[0].Rollout, want)
		}
	}
}

func TestARestartBesideABrokenFile(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r := startReplica(t, location, apples("Count", 10))
		r.write("_odd.yaml", "rules: [{name: odd, rule: output.count % 2 == 1, message: Count again.}]")
		r.save(apples("Count", 5) + "include: _odd.yaml")
		served := r.call(1).Revision

		r.write("_odd.yaml", "")
		r.restart()
		if status := r.Status()[0]; r.call(1).Revision != served || !r.accepts(5) || r.accepts(4) || r.accepts(7) || !status.Problems.HasErrors() {
			t.Fatalf("got %+v", status)
		}

		r.save(unreadable + "disabled: true")
		r.write("apples.yaml", unreadable)
		r.restart()
		r.wantEnding(engine.EndDisabled)
	})
}

func TestADeletedFileStaysDeleted(t *testing.T) {
	for _, noticed := range []func(*replica){func(r *replica) { check(t, r.Reload()) }, (*replica).restart} {
		r := startReplica(t, storetest.SQLite(t), apples("Count", 10))
		r.write("apples.yaml", "")
		noticed(r)
		r.wantEnding(engine.EndUnavailable)
		r.write("apples.yaml", unreadable)
		r.restart()
		r.wantEnding(engine.EndUnavailable)
	}
}

func TestARevisionThatLacksItsValidatorIsNotRestored(t *testing.T) {
	validators := registry.New()
	registry.Add(validators, "in-stock", func(context.Context, any, registry.Call) ([]string, error) { return nil, nil })
	r := startReplica(t, storetest.SQLite(t), apples("Count", 10)+"validators: [in-stock]", loader.WithRegistry(validators))
	r.write("apples.yaml", unreadable)
	r.options = nil
	r.restart()
	r.wantEnding(engine.EndUnavailable)

	r.options = []loader.Option{loader.WithRegistry(validators)}
	r.restart()
	r.wantEnding(engine.EndPassed)
}

func TestAnEditThatComesWithARestartIsOnTrial(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r := startReplica(t, location, apples("Count", 10))
		proven := r.call(50).Revision
		r.write("apples.yaml", apples("Guess", 10))
		r.restart()
		r.call(2)
		r.restart()
		r.call(6)
		r.restart()
		if got := r.call(1); got.Revision != proven {
			t.Fatalf("got %+v", r.Status()[0].Rollout)
		}
		r.restart()
		revisions := must(r.Revisions(t.Context(), "apples"))
		if len(revisions) != 2 || revisions[0].State != loader.StateRolledBack || revisions[0].Passed != 0 ||
			revisions[1].State != loader.StateLive || revisions[0].Calls+revisions[1].Passed != 59 {
			t.Errorf("got %+v", revisions)
		}
	})
}

func TestReplicasAgree(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		first, second := startReplica(t, location, apples("Count", 10)), startReplica(t, location, apples("Count", 10))
		late := startReplica(t, location, apples("Count", 10))
		first.call(50)
		first.save(apples("Guess", 10))
		second.save(apples("Guess", 10))
		first.call(8)
		second.awaitState(loader.StateRolledBack)

		late.save(apples("Guess", 10))
		late.wantEnding(engine.EndPassed)
		startReplica(t, location, unreadable).wantEnding(engine.EndPassed)

		command := startReplica(t, location, unreadable, loader.Only())
		must(command.Promote(t.Context(), "apples", "", "night-shift"))
		for _, r := range []*replica{first, second, late} {
			r.awaitState(loader.StateLive)
			r.wantEnding(engine.EndChecksFailed)
		}
	})
}

func TestEditsGoLiveWhileTheStoreIsDown(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r := startReplica(t, location, apples("Count", 10))
		storetest.Exec(t, location, "ALTER TABLE intentd_rollouts RENAME TO away")
		r.save(apples("Count", 5))
		r.call(50)
		r.save(apples("Guess", 5))
		r.call(8)
		r.wantEnding(engine.EndPassed)
		if _, err := r.Promote(t.Context(), "apples", "", ""); err == nil {
			t.Error("a promotion that no replica can hear of succeeded")
		}

		storetest.Exec(t, location, "ALTER TABLE away RENAME TO intentd_rollouts")
		r.write("apples.yaml", unreadable)
		r.restart()
		if r.wantEnding(engine.EndPassed); r.accepts(6) {
			t.Error("what went live meanwhile was not saved")
		}
	})
}

// TestNoHistoryLosesACheck holds random histories against what their author may expect.
func TestNoHistoryLosesACheck(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 14))
		r := startReplica(t, storetest.SQLite(t), apples("Count", 10))
		type text struct {
			verb        string
			limit       int
			off, broken bool
			rollout     string
		}
		file := text{verb: "Count", limit: 10}
		accepted, off, overruled := file, false, false
		var story []string
		for range 120 {
			step := []string{"prompt", "prompt", "check", "switch", "break", "mend", "share", "calls", "calls", "rollback", "promote"}[random.IntN(11)]
			switch step {
			case "prompt":
				file.verb = []string{"Count", "Tally", "Guess"}[random.IntN(3)]
			case "check":
				file.limit = 1 + random.IntN(10)
			case "switch":
				file.off = random.IntN(3) == 0
			case "break", "mend":
				file.broken = step == "break"
			case "share":
				file.rollout = []string{"", "rollout: {start: 50%}\n", "rollout: immediate\n"}[random.IntN(3)]
			case "calls":
				r.call(25)
			case "rollback":
				_, err := r.Rollback(t.Context(), "apples", "", "")
				overruled = overruled || err == nil
			case "promote":
				must(r.Promote(t.Context(), "apples", "", ""))
				overruled = false
			}
			r.write("apples.yaml", map[bool]string{true: unreadable}[file.broken]+apples(file.verb, file.limit)+file.rollout+fmt.Sprintln("disabled:", file.off))
			how := []string{"reload", "reload", "reload", "restart", "crash"}[random.IntN(5)]
			switch how {
			case "reload":
				check(t, r.Reload())
			case "crash":
				r.store.Close() // so that the catalog saves nothing on its way out
				fallthrough
			default:
				r.restart()
			}

			if off = file.off || off && file.broken; !file.broken && file != accepted {
				accepted, overruled = file, false
			}
			story = append(story, fmt.Sprintf("%s, %s: %+v", step, how, file))
			switch ending := r.call(1).Ending; {
			case off != (ending == engine.EndDisabled), ending == engine.EndUnavailable:
				t.Fatalf("seed %d: a call ended as %s after\n%s", seed, ending, strings.Join(story, "\n"))
			case !off && !overruled && (r.accepts(accepted.limit+1) || !r.accepts(accepted.limit)):
				t.Fatalf("seed %d: the limit of %d does not hold after\n%s", seed, accepted.limit, strings.Join(story, "\n"))
			}
		}
	}
}
