package loader_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
)

// grocer is a scripted model that counts 3 apples, or 99 if it is told to guess.
// It has the models "good" and "hung", and no other.
type grocer struct{ down atomic.Bool }

func (*grocer) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (g *grocer) Complete(ctx context.Context, request *provider.Request) (provider.Reply, error) {
	switch {
	case g.down.Load():
		return provider.Reply{}, &provider.Error{Fault: provider.Unavailable, Status: 503, Message: "down"}
	case request.Model == "hung":
		<-ctx.Done()
		return provider.Reply{}, ctx.Err()
	case request.Model != "good":
		return provider.Reply{}, &provider.Error{Fault: provider.Misconfigured, Status: 404, Message: "no such model"}
	case strings.Contains(request.Messages[0].Text, "Guess"):
		return provider.Reply{Text: `{"count": 99}`, Stop: provider.Complete}, nil
	}
	return provider.Reply{Text: `{"count": 3}`, Stop: provider.Complete}, nil
}

var apples = "model: test/good\n" + counter(10)

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(apples) }

var guessing = edited("Count the", "Guess the")

// stall is a catalog of one intent, which save changes at once.
type stall struct {
	*loader.Catalog
	t      *testing.T
	files  fstest.MapFS
	model  *grocer
	proven string
}

func openStall(t *testing.T, earlierCalls int, opts ...loader.Option) *stall {
	t.Helper()
	s := &stall{t: t, files: files{"apples.yaml": apples}.fs(), model: new(grocer)}
	var err error
	s.Catalog, err = loader.OpenFS(s.files, append(opts, loader.WithProvider("test", s.model), loader.WithProvider("other", s.model), loader.WithSettleTime(0))...)
	must(t, err)
	s.proven = s.rollout().Revision
	s.call(earlierCalls)
	return s
}

func (s *stall) save(text string) loader.Rollout {
	s.t.Helper()
	s.files["apples.yaml"] = &fstest.MapFile{Data: []byte(text)}
	must(s.t, s.Reload())
	return s.rollout()
}

func (s *stall) rollout() loader.Rollout { return s.Status()[0].Rollout }

func (s *stall) run(ctx context.Context) engine.Result[json.RawMessage] {
	return s.Run(ctx, "apples", "a basket")
}

func (s *stall) call(times int) (failed int) {
	for range times {
		if !s.run(s.t.Context()).Success {
			failed++
		}
	}
	return failed
}

func (s *stall) want(state loader.RevisionState, worse bool) {
	s.t.Helper()
	if got := s.rollout(); got.State != state || got.Worse != worse {
		s.t.Fatalf("got %+v, want %s and worse %v", got, state, worse)
	}
}

func TestOnlyAnEditToTheAskingGoesOnTrial(t *testing.T) {
	const trial, live = loader.StateTrial, loader.StateLive
	for text, want := range map[string]loader.RevisionState{
		guessing:                              trial,
		apples + "system: Be brief.":          trial,
		apples + "params: {temperature: 0.1}": trial,
		apples + "repair: whole":              trial,
		apples + "escalate: other/good":       trial,
		apples + "examples: [{input: two apples, output: {count: 2}}]":                     trial,
		edited("test/good", "test/better"):                                                 trial,
		edited("count: integer", "count: {type: integer, description: Whole ones only.}"):  trial,
		guessing + "tests: [{input: a, replies: [{answer: {count: 1}}]}]\ndisabled: false": trial,

		apples + "# a comment":                                         live,
		guessing + "rollout: immediate":                                live,
		edited("test/good", "other/good"):                              live,
		edited("<= 10", "<= 9", "Count the", "Guess the"):              live,
		edited("Count again", "Once more"):                             live,
		edited("count: integer", "count: {type: integer, minimum: 0}"): live,
		guessing + "limits: {attempts: 1}":                             live,
		guessing + "judge: {mode: always}":                             live,
		guessing + "locale: de-DE":                                     live,
		guessing + "adjust: [{set: {count: 1}, reason: Why not.}]":     live,
		guessing + "fallback: {count: 0}":                              live,
	} {
		s := openStall(t, 0)
		if got := s.save(text); got.State != want || got.Revision == s.proven {
			t.Errorf("got %+v, want %s, for\n%s\n%v", got, want, text, s.Status()[0].Problems)
		}
	}
	if got := openStall(t, 0, loader.WithoutTrials()).save(guessing); got.State != live {
		t.Errorf("without trials: got %+v", got)
	}
}

func TestAnEditToASchemaFileIsAnEditToTheChecks(t *testing.T) {
	s := openStall(t, 0)
	for _, c := range []struct {
		schema string
		want   loader.RevisionState
	}{
		{`{"type": "object", "properties": {"description": {"type": "string"}}}`, loader.StateLive},
		{`{"type": "object", "properties": {"description": {"type": "string", "description": "Short."}}}`, loader.StateTrial},
		{`{"type": "object", "properties": {"description": {"type": "string", "maxLength": 9}}}`, loader.StateLive},
	} {
		s.files["fruit.schema.json"] = &fstest.MapFile{Data: []byte(c.schema)}
		if got := s.save("model: test/good\nprompt: Describe the fruit in the basket.\noutput: {$ref: fruit.schema.json}\n"); got.State != c.want || got.Revision == s.proven {
			t.Errorf("%s: got %+v", c.schema, got)
		}
	}
}

func TestABadPromptIsRolledBack(t *testing.T) {
	s := openStall(t, 50)
	rolledBack := make(chan loader.Event, 9)
	s.Subscribe(func(event loader.Event) {
		if event.Kind == loader.RolledBack {
			rolledBack <- event
		}
	})
	s.save(apples + "system: Be brief.")
	s.call(10)
	bad := s.save(guessing) // which faces the proven revision, and not the one on trial
	if failed := s.call(50); failed > 8 {
		t.Errorf("%d calls failed", failed)
	}
	if event := <-rolledBack; event.Old != bad.Revision || event.New != s.proven || s.run(t.Context()).Revision != s.proven {
		t.Errorf("got %+v", event)
	}
	wantText(t, s.rollout().Reason, "It passed 0 of", "50 of 50 calls")

	s.save(broken)
	s.save(guessing)
	s.want(loader.StateRolledBack, false)
	s.save(guessing + "disabled: true")
	if ending := s.run(t.Context()).Ending; ending != engine.EndDisabled {
		t.Errorf("switched off: got %s", ending)
	}
	s.save(guessing)
	s.want(loader.StateTrial, false)
}

func TestAGoodPromptBecomesTheProvenOne(t *testing.T) {
	s := openStall(t, 50)
	good := s.save(apples + "system: Be brief.")
	for range 300 { // none of which says anything
		s.Verify(t.Context(), "apples", "a basket", `{"count": 99}`)
		s.Run(t.Context(), "apples", json.RawMessage("{"))
	}
	s.call(199)
	s.want(loader.StateTrial, false)
	s.call(1)
	s.want(loader.StateLive, false)
	if next := s.save(guessing); next.Proven != good.Revision {
		t.Errorf("got %+v", next)
	}
}

func TestTheProvenRevisionTakesOverACallThatGetsNoReply(t *testing.T) {
	for _, text := range []string{edited("test/good", "test/godo"), edited("Count the apples.", "Count the apples in ${input.basket}.")} {
		s := openStall(t, 0)
		bad := s.save(text)
		result := s.run(t.Context())
		if !result.Success || result.Revision != s.proven || result.ModelCalls != 1 || len(result.Issues) > 0 {
			t.Fatalf("got %+v", result)
		}
		wantText(t, result.Warnings, bad.Revision+" got no reply", s.proven)
		if failed := s.call(7); failed > 0 {
			t.Errorf("%d calls failed", failed)
		}
		s.want(loader.StateRolledBack, false)
	}
}

func TestAHungModelLeavesTheProvenRevisionTime(t *testing.T) {
	for _, callersWait := range []time.Duration{time.Hour, 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			s := openStall(t, 0)
			s.save(edited("test/good", "test/hung"))
			failed := 0
			for range 12 {
				ctx, hangUp := context.WithCancel(t.Context())
				time.AfterFunc(callersWait, hangUp)
				if !s.run(ctx).Success {
					failed++
				}
			}
			if s.want(loader.StateRolledBack, false); failed > 3 || failed > 0 && callersWait == time.Hour {
				t.Errorf("%d calls failed for callers that wait %v", failed, callersWait)
			}
		})
	}
}

func TestAnOutageEndsNoTrial(t *testing.T) {
	s := openStall(t, 50)
	s.save(apples + "system: Be brief.")
	s.model.down.Store(true)
	if failed := s.call(300); failed != 300 {
		t.Fatalf("%d calls failed", failed)
	}
	s.model.down.Store(false)
	s.call(10)
	s.want(loader.StateTrial, false)
}

func TestWhatIsNotRolledBackIsReported(t *testing.T) {
	for _, c := range []struct {
		earlierCalls int
		text         string
		state        loader.RevisionState
	}{
		{50, edited("<= 10", "<= 2"), loader.StateLive},
		{50, guessing + "rollout: immediate", loader.StateLive},
		{50, edited("test/good", "other/godo"), loader.StateLive},
		{5, guessing, loader.StateTrial},
	} {
		s := openStall(t, c.earlierCalls)
		s.save(c.text)
		if failed := s.call(30); failed != 30 {
			t.Errorf("%d calls failed", failed)
		}
		s.want(c.state, true)
	}
}

func TestACheckThatBringsBackARolledBackPromptWarnsAtOnce(t *testing.T) {
	s := openStall(t, 50)
	s.save(guessing)
	s.call(8)
	wantText(t, s.save(guessing+"limits: {attempts: 2}").Reason, "which was rolled back")
	s.want(loader.StateLive, true)

	s.save(apples + "limits: {attempts: 1}")
	s.want(loader.StateLive, false)
	if _, err := s.Rollback(t.Context(), "apples", "", ""); !errors.Is(err, loader.ErrRefused) {
		t.Errorf("a rollback to what fared badly: got %v", err)
	}
}

func TestAShareOfTheCallsWaitsToBePromoted(t *testing.T) {
	s := openStall(t, 0)
	edit := s.save(apples + "system: Be brief.\nrollout: {start: 25%}")
	share := func() (calls int) {
		for range 1200 {
			if s.run(t.Context()).Revision == edit.Revision {
				calls++
			}
		}
		return calls
	}
	if calls := share(); calls < 200 || calls > 400 { // over six standard errors
		t.Errorf("it got %d of 1,200 calls", calls)
	}
	s.want(loader.StateTrial, false)
	_, err := s.Promote(t.Context(), "apples", "", "")
	must(t, err)
	if calls := share(); calls != 1200 {
		t.Errorf("promoted, it got %d of 1,200 calls", calls)
	}
}

func TestAPersonRollsBackAndPromotes(t *testing.T) {
	s := openStall(t, 2)
	if _, err := s.Rollback(t.Context(), "apples", "", ""); !errors.Is(err, loader.ErrRefused) {
		t.Errorf("with no earlier revision: got %v", err)
	}
	strict := s.save(edited("<= 10", "<= 2") + "  - {name: even, rule: output.count % 2 == 0, message: In pairs.}\n")
	s.call(1)
	s.save(broken)
	if _, err := s.Rollback(t.Context(), "apples", "0123456789ab", ""); !errors.Is(err, loader.ErrNoRevision) {
		t.Errorf("to an unknown revision: got %v", err)
	}
	for range 2 { // two people at once go back only one step
		move, err := s.Rollback(t.Context(), "apples", "", "night-shift")
		must(t, err)
		if move.Revision != s.proven || move.Previous == strict.Revision && (!slices.Equal(move.ChecksRemoved, []string{"even"}) || !slices.Equal(move.ChecksChanged, []string{"rule small"})) {
			t.Errorf("got %+v", move)
		}
	}
	s.call(1)
	revisions, err := s.Revisions(t.Context(), "apples")
	must(t, err)
	if len(revisions) != 3 || revisions[0].State != loader.StateRejected ||
		revisions[1].State != loader.StateRolledBack || revisions[1].By != "night-shift" || revisions[1].Calls != 1 || revisions[1].Passed != 0 ||
		revisions[2].State != loader.StateLive || revisions[2].Passed != 3 {
		t.Errorf("got %+v", revisions)
	}

	_, err = s.Promote(t.Context(), "apples", "", "")
	must(t, err)
	if s.call(1) != 1 {
		t.Error("the promoted revision's checks do not run")
	}
}

func TestARollbackMustFitTheApp(t *testing.T) {
	s := openStall(t, 0)
	s.save(edited("count: integer", "count: integer\n    kind: string"))
	_, err := loader.Bind[string, struct {
		Count int    `json:"count"`
		Kind  string `json:"kind"`
	}](s.Catalog, "apples")
	must(t, err)
	if _, err := s.Rollback(t.Context(), "apples", "", ""); !errors.Is(err, loader.ErrRefused) {
		t.Errorf("got %v", err)
	}
	s.want(loader.StateLive, false)
}

func TestTheOffSwitchWorksInABrokenFile(t *testing.T) {
	s := openStall(t, 0)
	for _, c := range []struct {
		text string
		want engine.Ending
	}{
		{broken + "disabled: true", engine.EndDisabled},
		{broken, engine.EndDisabled},
		{apples, engine.EndPassed},
		{edited("output.count", "output.cuont") + "disabled: true", engine.EndDisabled},
		{apples + "# on again", engine.EndPassed},
	} {
		s.save(c.text)
		if got := s.run(t.Context()).Ending; got != c.want || s.Status()[0].Disabled != (got == engine.EndDisabled) {
			t.Errorf("got %s for\n%s", got, c.text)
		}
	}
	if got := openFS(t, files{"a.yaml": broken + "disabled: true"}).Run(t.Context(), "a", "").Ending; got != engine.EndDisabled {
		t.Errorf("an intent that never loaded: got %s", got)
	}
}

// sticky holds up whoever reads _slow.yaml, as a slow test holds up a scan.
type sticky struct {
	fs.FS
	entered, released chan struct{}
}

func (s sticky) Open(name string) (fs.File, error) {
	if name == "_slow.yaml" {
		select {
		case s.entered <- struct{}{}:
			<-s.released
		case <-s.released:
		}
	}
	return s.FS.Open(name)
}

func TestTheOffSwitchWaitsForNoOtherFile(t *testing.T) {
	s := newSite(t, files{"apples.yaml": counter(10), "pears.yaml": counter(10), "_slow.yaml": "system: Be brief."})
	folder := sticky{os.DirFS(s.dir), make(chan struct{}), make(chan struct{})}
	var err error
	s.Catalog, err = loader.OpenFS(folder, loader.WithSettleTime(0))
	must(t, err)
	s.replace("pears.yaml", counter(10)+"include: _slow.yaml\n")
	reloaded := make(chan error)
	go func() { reloaded <- s.Reload() }()
	<-folder.entered

	s.replace("apples.yaml", counter(10)+"disabled: true\n")
	for patience := time.Now().Add(time.Minute); s.accepts("apples", 1) && time.Now().Before(patience); {
		time.Sleep(10 * time.Millisecond)
	}
	if s.accepts("apples", 1) {
		t.Error("it serves while another file is being loaded")
	}
	close(folder.released)
	must(t, <-reloaded)
	if s.accepts("apples", 1) {
		t.Error("the slow scan switched it on again")
	}
	s.replace("apples.yaml", counter(10))
	must(t, s.Reload())
	s.wantLimit("apples", 10)
}
