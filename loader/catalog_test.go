package loader_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

const greeting = "prompt: Greet the customer.\n"

func TestWhichFilesAreIntents(t *testing.T) {
	catalog := openFS(t, files{
		"a.yaml": greeting, "team/b.yml": greeting, "c.json": `{"prompt": "Greet the customer."}`,
		"_d.yaml": broken, ".e.yaml": broken, "_shared/f.yaml": broken, "team/_g.yaml": broken, ".git/h.yaml": broken,
		"i.schema.json": broken, "j.schema.yaml": broken, "intentd.yaml": broken, "README.md": broken, "a.yaml~": broken,
	})
	if got := fmt.Sprint(catalog.Names(), len(catalog.Status())); got != "[a c team/b] 3" {
		t.Errorf("got %s", got)
	}
	lookup(t, catalog, "c")
	_, err := catalog.Lookup("team/bb")
	if wantText(t, err, "did you mean `team/b`?"); !errors.Is(err, loader.ErrNotFound) {
		t.Errorf("%v is not ErrNotFound", err)
	}
	if err := catalog.Run(t.Context(), "zebra", nil).Err(); !errors.Is(err, loader.ErrNotFound) {
		t.Errorf("Run gave %v", err)
	}
}

// troubledFS fails in set ways, and cannot be listed if it is blind.
type troubledFS struct {
	fs.FS
	blind bool
}

func (f troubledFS) Open(name string) (fs.File, error) {
	switch name {
	case "secret.yaml":
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	case "_panic.yaml":
		panic("a fault")
	}
	return f.FS.Open(name)
}

func (f troubledFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if f.blind {
		return nil, fs.ErrPermission
	}
	return fs.ReadDir(f.FS, name)
}

func TestABadFileCostsOnlyItsIntent(t *testing.T) {
	fsys := files{
		"good.yaml": greeting, "secret.yaml": greeting, "pipe.yaml": "", "huge.yaml": greeting + strings.Repeat("#", 1<<20),
		"panic.yaml": "include: [_panic.yaml]\n" + greeting,
	}.fs()
	fsys["pipe.yaml"].Mode = fs.ModeNamedPipe
	catalog, err := loader.OpenFS(troubledFS{FS: fsys})
	must(t, err)
	lookup(t, catalog, "good")
	for name, cause := range map[string]string{"secret": "permission denied", "pipe": "not an ordinary file", "huge": "limit of 1 MiB", "panic": "a fault of its own"} {
		_, err := catalog.Lookup(name)
		wantText(t, err, name+".yaml: error:", cause)
	}
}

func TestOnlyDoesNotListTheDirectory(t *testing.T) {
	fsys := files{"a.yaml": "include: [_house.yaml]\n" + greeting, "_house.yaml": "system: Be kind.\n", "b.yaml": greeting}.fs()
	catalog, err := loader.OpenFS(troubledFS{fsys, true}, loader.Only("a", "absent"))
	must(t, err)
	if lookup(t, catalog, "a"); len(catalog.Status()) != 1 {
		t.Errorf("got %+v", catalog.Status())
	}
	catalog, err = loader.OpenFS(fsys, loader.Only())
	must(t, err)
	if draft, _ := catalog.Draft("b", nil); draft == nil || len(catalog.Status()) > 0 || len(catalog.Names()) != 2 {
		t.Errorf("got %+v and %v", catalog.Status(), catalog.Names())
	}
}

func TestLinksBringInNothingFromOutside(t *testing.T) {
	s := newSite(t, files{"a.yaml": "include: [_house.yaml]\n" + greeting, "../private.yaml": "password: hunter2\n"})
	s.link("../private.yaml", "_house.yaml")
	problems := s.manual().status("a").Problems
	if wantText(t, problems, "outside the intents directory"); strings.Contains(problems.Error(), "hunter2") {
		t.Error("the outside file shows in the diagnostics")
	}
}

func TestIncludesComeFirstAndOnce(t *testing.T) {
	rule := func(n int) string {
		return fmt.Sprintf("  - {rule: output.size() != %d, message: Not that long.}\n", n)
	}
	revision := lookup(t, openFS(t, files{
		"team/a.yaml":      "include: [_left.yaml, ../_base.yaml]\nsystem: Own.\n" + greeting + "rules:\n" + rule(1) + rule(2) + "  - {name: rule-1, rule: '!long', message: Be brief.}\n",
		"team/_left.yaml":  "include: [../_base.yaml]\nsystem: Left.\nrules:\n" + rule(3),
		"_base.yaml":       "system: Base.\nlet:\n  long: output.size() > 20\nrules:\n" + rule(4),
		"team/_other.yaml": broken,
	}), "team/a")
	if got := fmt.Sprint(revision.Checks()); got != "[base-rule-1 left-rule-1 rule-1-2 rule-2 rule-1]" {
		t.Errorf("the checks are %s", got)
	}
	request, notStarted := loop.Of(revision).Preview(t.Context(), "Sam")
	if notStarted != nil {
		t.Fatal(notStarted.FailureSummary)
	}
	if got := strings.Fields(request.System); fmt.Sprint(got) != "[Base. Left. Own.]" || len(revision.Files()) != 3 {
		t.Errorf("the system text is %q, from %v", request.System, revision.Files())
	}
}

func TestRevisions(t *testing.T) {
	const base = "include: [_house.yaml]\nlet:\n  size: input.size()\n  cap: 80\nprompt: Greet ${input} in ${size} words.\nrules:\n  - {rule: output.size() < cap, message: Be brief.}\n"
	load := func(text, house string) *loader.Revision {
		return lookup(t, openFS(t, files{"a.yaml": text, "_house.yaml": house}), "a")
	}
	const house = "system: Be kind.\n"
	first := load(base, house)
	for name, edit := range map[string]struct {
		text, house              string
		sameRevision, samePrompt bool
	}{
		"saved on Windows":       {"\uFEFF" + strings.ReplaceAll(base, "\n", "\r\n"), house, true, true},
		"a rule":                 {strings.Replace(base, "80", "90", 1), house, false, true},
		"the prompt":             {strings.Replace(base, "Greet", "Thank", 1), house, false, false},
		"a let the prompt uses":  {strings.Replace(base, "input.size()", "input.size() + 1", 1), house, false, false},
		"the shared system text": {base, "system: Be brisk.\n", false, false},
	} {
		if got := load(edit.text, edit.house); (got.ID() == first.ID()) != edit.sameRevision || (loop.Of(got).PromptRevision == loop.Of(first).PromptRevision) != edit.samePrompt {
			t.Errorf("%s: %s and %s became %s and %s", name, first.ID(), loop.Of(first).PromptRevision, got.ID(), loop.Of(got).PromptRevision)
		}
	}
	elsewhere := newSite(t, files{"a.yaml": base, "_house.yaml": house}).manual()
	if got := lookup(t, elsewhere.Catalog, "a").ID(); got != first.ID() {
		t.Errorf("the revision depends on the directory: %s and %s", got, first.ID())
	}
	if got, want := first.Files()[1], (loader.File{Path: "_house.yaml", GitBlob: "4e0319bcdd339f95878193e55a0c92d1cc7a09f0"}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChoiceOfModel(t *testing.T) {
	config := loader.WithConfig(&spec.Config{Models: map[string][]string{"default": {"local/configured"}}})
	modelOf := func(text string, opts ...loader.Option) string {
		model := scripted.New(scripted.Text("Hello."))
		catalog := openFS(t, files{"a.yaml": text}, append(opts, config, loader.WithProvider("local", model))...)
		must(t, catalog.Run(t.Context(), "a", "Sam").Err())
		return model.Requests()[0].Model
	}
	got := []string{modelOf(greeting), modelOf("model: elsewhere\n"+greeting, loader.WithModels("local/override"))}
	t.Setenv("INTENTD_MODEL", "local/first, local/second")
	got = append(got, modelOf(greeting), modelOf("model: local/own\n"+greeting))
	if fmt.Sprint(got) != "[configured override first own]" {
		t.Errorf("got %v", got)
	}
}

func TestNoModelIsAFaultOfTheCall(t *testing.T) {
	catalog := openFS(t, files{"a.yaml": "model: default\nlimits: {cost_usd: 1}\n" + greeting})
	if err := lookup(t, catalog, "a").Run(t.Context(), "Sam").Err(); !errors.Is(err, loop.ErrNoModel) {
		t.Errorf("got %v", err)
	}
}

func TestOpenRefuses(t *testing.T) {
	for want, option := range map[string]loader.Option{
		"did you mean `openai`": loader.WithModels("opnai/large"),
		"no judge mode":         loader.WithJudgeMode("sometimes"),
		"more than zero":        loader.WithPollInterval(0),
		"less than zero":        loader.WithSettleTime(-time.Second),
		"and a provider":        loader.WithProvider("local", nil),
	} {
		_, err := loader.Open(t.TempDir(), option)
		wantText(t, err, want)
	}
	s := newSite(t, files{"a.yaml": greeting})
	for _, opts := range [][]loader.Option{nil, {loader.Only("a")}} {
		if _, err := loader.Open(s.path("absent"), opts...); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("got %v", err)
		}
		_, err := loader.Open(s.path("a.yaml"), opts...)
		wantText(t, err, "cannot be read")
	}
}

func TestRedisThatIsNamedButNotConnectedIsLogged(t *testing.T) {
	var log strings.Builder
	openFS(t, files{}, loader.WithConfig(&spec.Config{Cache: spec.CacheStore{RedisURLEnv: "REDIS_URL"}}), loader.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	wantText(t, log.String(), "in this process only", "REDIS_URL")
}

func TestReadConfig(t *testing.T) {
	s := newSite(t, files{"named.yaml": "intents: prompts\n", "plain.yaml": "timezone: UTC\n", "bad.yaml": "modles: {}\n"})
	for file, folder := range map[string]string{"named.yaml": "prompts", "plain.yaml": "intents"} {
		if config, err := loader.ReadConfig(s.path(file)); err != nil || config.Intents != s.path(folder) {
			t.Errorf("%s: got %+v, %v", file, config, err)
		}
	}
	for _, file := range []string{"bad.yaml", "absent.yaml"} {
		_, err := loader.ReadConfig(s.path(file))
		if _, ok := errors.AsType[loader.Diagnostics](err); !ok || errors.Is(err, fs.ErrNotExist) != (file == "absent.yaml") {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestDraftChangesNothing(t *testing.T) {
	s := newSite(t, files{"a.yaml": counter(1)}).manual()
	draft, problems := s.Draft("a", []byte(counter(5)+"tests: [{replies: [{answer: {count: 6}}]}]\n"))
	if !draft.Verify(t.Context(), "apples", `{"count": 5}`).Success || !problems.HasErrors() {
		t.Errorf("the draft's problems are %v", problems)
	}
	s.wantLimit("a", 1)
	for name, text := range map[string][]byte{"a": {}, "absent": nil, "../a": []byte(greeting), "_a": []byte(greeting)} {
		if draft, problems := s.Draft(name, text); draft != nil || !problems.HasErrors() {
			t.Errorf("%s: got a draft, or no error: %v", name, problems)
		}
	}
}

func TestCheckFile(t *testing.T) {
	catalog := openFS(t, files{
		"a.yaml": greeting, "_good.yaml": guardedHouse, "good.schema.yaml": "fields: {count: integer}\n", "_good.yml": "fields: {count: integer}\n",
		"_input.json": `{"type": "invoice"}`,
		"b.yaml":      "promt: Greet.\n", "_bad.yaml": "validators: [absent]\n", "bad.schema.yaml": "{type: integer, minimun: 1}\n",
	}, loader.Only())
	for _, file := range []string{"a.yaml", "_good.yaml", "good.schema.yaml", "_good.yml", "_input.json"} {
		if problems := catalog.CheckFile(file); len(problems) > 0 {
			t.Errorf("%s: %v", file, problems)
		}
	}
	for file, want := range map[string]string{"b.yaml": "promt", "_bad.yaml": "absent", "bad.schema.yaml": "minimum", "c.yaml": "does not exist", "../d.yaml": "outside"} {
		wantText(t, catalog.CheckFile(file), file, want)
	}
}

func TestLoadWarningsReachResults(t *testing.T) {
	s := newSite(t, files{"a.yaml": "prompt: Do it.\n"}).manual()
	if got := s.Verify(t.Context(), "a", "Sam", "Hello.").Warnings; len(got) != 1 || !strings.HasPrefix(got[0], "a.yaml:1: ") {
		t.Errorf("got %q", got)
	}
}

func TestReplayUsesOnlyTheFiles(t *testing.T) {
	validators := registry.New()
	registry.Add(validators, "never", func(context.Context, any, registry.Call) ([]string, error) { return []string{"No."}, nil })
	observer := engine.Observer{OnResult: func(context.Context, engine.Call, engine.Result[json.RawMessage]) { t.Error("observed") }}
	catalog := openFS(t, files{"a.yaml": counter(1) + "validators: [never]\njudge: always\n"}, loader.WithRegistry(validators), loader.WithObserver(observer))
	replay := func(reply string) engine.Report {
		then := &engine.Report{Attempts: []engine.Attempt{{Number: 1, RawOutput: reply, Stop: provider.Complete}}}
		return loop.Of(lookup(t, catalog, "a")).Replayer().Replay(t.Context(), engine.Call{Input: loop.Data(jsonval.NewString("apples"))}, then).Report
	}
	must(t, replay(`{"count": 1}`).Err())
	if replay(`{"count": 2}`).Success || catalog.Totals().Calls > 0 {
		t.Error("the rule did not run, or the calls were counted")
	}
}
