package loader_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
)

func kinds(events []loader.Event) string {
	var told []string
	for _, event := range events {
		told = append(told, event.Intent+" "+string(event.Kind))
	}
	return strings.Join(told, ", ")
}

func (s *site) wantReload(want string) []loader.Event {
	s.t.Helper()
	events := s.reload()
	if got := kinds(events); got != want {
		s.t.Fatalf("got the events %q, want %q; the status is %+v", got, want, s.Status())
	}
	return events
}

func TestEventsAndLog(t *testing.T) {
	log := make(logLines, 100)
	s := newSite(t, files{"a.yaml": counter(1)}).manual(log.option())
	if len(log) > 0 {
		t.Errorf("the first load logged %s", <-log)
	}
	s.wantReload("")
	old := lookup(t, s.Catalog, "a").ID()

	renamed := strings.Replace(counter(1), "name: small", "name: few", 1)
	s.write("a.yaml", renamed)
	got := s.wantReload("a activated")[0]
	want := loader.Event{
		Intent: "a", Kind: loader.Activated, Old: old, New: lookup(t, s.Catalog, "a").ID(),
		Files: []string{"a.yaml"}, ChecksAdded: []string{"few"}, ChecksRemoved: []string{"small"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	wantText(t, <-log, "level=INFO", "intent=a", "old="+old, "new="+want.New, "files=[a.yaml]", "checks_added=[few]", "checks_removed=[small]")

	s.write("a.yaml", broken)
	s.wantReload("a rejected")
	wantText(t, <-log, "level=ERROR", "will not survive a restart", "a.yaml:1:")
	since := s.status("a").Since
	if s.wantReload(""); s.status("a").Since != since {
		t.Error("Since moved although nothing changed")
	}
	s.write("a.yaml", renamed)
	s.wantReload("a restored")
	s.rename("a.yaml", "a.yml")
	if s.wantReload(""); s.status("a").File != "a.yml" {
		t.Errorf("got %+v", s.status("a"))
	}
	s.remove("a.yml")
	s.wantReload("a removed")
}

func TestOnlyDependantsRecompileAndTheySwapTogether(t *testing.T) {
	including := "include: [_house.yaml]\n" + counter(1)
	s := newSite(t, files{
		"a.yaml": including, "b.yaml": including, "_house.yaml": "system: Be exact.\n",
		"c.yaml": "prompt: Count the apples.\noutput: {$ref: n.schema.yaml}\n", "n.schema.yaml": "type: integer\n",
		"d.yaml": counter(1) + "tests:\n  - {input_file: _in.txt, replies: [{answer: {count: 1}}]}\n", "_in.txt": "an apple",
	}).manual()
	untouched, oldB := lookup(t, s.Catalog, "c"), lookup(t, s.Catalog, "b")
	s.Subscribe(func(event loader.Event) {
		if event.Intent == "a" && lookup(t, s.Catalog, "b").ID() == oldB.ID() {
			t.Error("a swapped before b")
		}
	})
	s.write("_house.yaml", "system: Be quick.\n")
	if s.wantReload("a activated, b activated"); loop.Of(lookup(t, s.Catalog, "c")).Pipeline != loop.Of(untouched).Pipeline {
		t.Error("c was compiled again")
	}
	s.write("n.schema.yaml", "type: number\n")
	s.wantReload("c activated")
	s.write("_in.txt", "a pear")
	s.wantReload("d activated")
	s.remove("_house.yaml")
	s.wantReload("a rejected, b rejected")
	s.wantLimit("a", 1)
}

func TestFailingTestKeepsAnEditOut(t *testing.T) {
	const tests = "tests:\n  - name: two is fine\n    replies: [{answer: {count: 2}}]\n"
	s := newSite(t, files{"a.yaml": counter(2) + tests}).manual()
	s.write("a.yaml", counter(1)+tests)
	wantText(t, s.wantReload("a rejected")[0].Problems, "two is fine")
	s.wantLimit("a", 2)

	s.write("a.yaml", "disabled: true\n"+counter(2)+tests)
	if s.wantReload("a switched_off, a activated"); s.accepts("a", 1) {
		t.Error("the off switch did nothing")
	}
}

func TestRivalFileLeavesTheLiveRevision(t *testing.T) {
	s := newSite(t, files{"a.yaml": counter(1)}).manual()
	s.write("a.yml", counter(2))
	s.wantReload("a rejected")
	s.wantLimit("a", 1)
	s.remove("a.yaml")
	s.wantReload("a activated")
	s.wantLimit("a", 2)
}

func TestSubscribers(t *testing.T) {
	s := newSite(t, files{"a.yaml": counter(1)}).manual()
	s.Subscribe(func(loader.Event) { panic("a fault in the app") })
	var seen []string
	cancel := s.Subscribe(func(event loader.Event) {
		seen = append(seen, lookup(t, s.Catalog, "a").Description())
		if _, err := loader.Bind[string, struct{}](s.Catalog, event.Intent); err != nil {
			t.Error(err)
		}
		s.write("a.yaml", counter(3))
		must(t, s.Reload())
	})
	s.write("a.yaml", counter(2))
	s.wantReload("a activated, a activated")
	cancel()
	s.write("a.yaml", counter(4))
	if s.wantReload("a activated"); fmt.Sprint(seen) != "[up to 2 up to 3]" {
		t.Errorf("the subscriber saw %q", seen)
	}
}

func TestBrokenAtStartUp(t *testing.T) {
	s := newSite(t, files{"a.yaml": counter(1), "b.yaml": broken}).manual()
	s.wantLimit("a", 1)
	_, err := loader.Bind[string, string](s.Catalog, "b")
	if problems, ok := errors.AsType[loader.Diagnostics](err); !ok || problems[0].File != s.path("b.yaml") {
		t.Errorf("Bind returned %v", err)
	}
	wantText(t, s.Run(t.Context(), "b", nil).FailureSummary, "b.yaml:1:")
	wantText(t, s.status("b").Problems, "b.yaml:1:")
	s.write("b.yaml", counter(2))
	s.wantReload("b activated")
}

func TestCallsOutliveClose(t *testing.T) {
	s := newSite(t, files{"a.yaml": counter(1)}).open()
	must(t, s.Close())
	s.wantLimit("a", 1)
}
