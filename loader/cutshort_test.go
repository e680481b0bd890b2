package loader_test

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/loader"
)

func TestWriterPausesBeforeTheRules(t *testing.T) {
	t.Parallel()
	for name, existing := range map[string]files{"rewrite": {"a.yaml": counter(1)}, "new file": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The wait is long, so that a slow machine cannot stretch the pause past it.
			s := newSite(t, existing).open(loader.WithSettleTime(time.Hour))
			stop := keepDoing(func() {
				if s.accepts("a", 99) {
					t.Error("an answer passed without the rules")
				}
			})
			defer stop()

			head, tail, _ := strings.Cut(counter(2), "rules:")
			file, err := os.Create(s.path("a.yaml"))
			must(t, err)
			defer file.Close()
			_, err = file.WriteString(head)
			must(t, err)
			if !s.Scan() {
				t.Error("the half-written file is not waiting")
			}
			time.Sleep(time.Second)
			_, err = file.WriteString("rules:" + tail)
			must(t, err)
			if existing != nil {
				s.awaitLimit("a", 2)
			}
		})
	}
}

// In a bubble the default waits take no time, and the pause lasts exactly a second.
func TestDefaultWaits(t *testing.T) {
	head, _, _ := strings.Cut(counter(2), "rules:")
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, files{"a.yaml": counter(1), "b.yaml": counter(1)})
		catalog, err := loader.Open(s.dir, loader.WithoutWatching())
		must(t, err)
		s.Catalog = catalog
		timeReload := func() time.Duration {
			start := time.Now()
			must(t, s.Reload())
			return time.Since(start)
		}

		s.write("a.yaml", head)
		time.AfterFunc(time.Second, func() {
			s.wantLimit("a", 1)
			s.write("a.yaml", counter(2))
		})
		timeReload()
		s.wantLimit("a", 2)

		for _, change := range []struct {
			name  string
			apply func()
			takes time.Duration
		}{
			{"an edit", func() { s.write("a.yaml", counter(3)) }, 0},
			{"removing a rule", func() { s.write("a.yaml", head) }, 2 * time.Second},
			{"a new file", func() { s.write("c.yaml", counter(4)) }, 2 * time.Second},
			{"a deletion", func() { s.remove("b.yaml") }, 2 * time.Second},
		} {
			if change.apply(); timeReload() != change.takes {
				t.Errorf("%s did not take %v", change.name, change.takes)
			}
		}
		if _, err := s.Lookup("b"); err == nil || !s.accepts("a", 99) || !s.accepts("c", 4) {
			t.Errorf("not every change took effect: %+v", s.Status())
		}
	})
}

const (
	guardedHouse = `system: Be exact.
rules:
  - rule: output.count != 13
    message: Not 13.
  - message: Not 17 or 19.
    rule: output.count != 17 && output.count != 19
`
	guarded = `description: first
prompt: Count the apples.
include: [_house.yaml]
output:
  fields:
    count:
      type: integer
      minimum: 0
      maximum: 1000
adjust:
  - when: output.count == 7
    set: {count: 8}
    reason: Seven is eight here.
rules:
  - rule: output.count != 20
    message: Not 20.
    on_fail: stop
  - message: Not 30 or 31.
    on_fail: stop
    rule: |
      output.count != 30
      && output.count != 31
judge:
  criteria: The count is right.
  mode: always
limits: {attempts: 2}
`
)

// Wherever a rewrite stops, and whatever it changed before that, the live revision stays.
func TestEveryCutWaits(t *testing.T) {
	t.Parallel()
	inserted := "rules:\n  - rule: output.count != 21\n    message: Not 21.\n    on_fail: stop\n"
	for name, rewrite := range map[string]struct{ file, text string }{
		"same text":       {"a.yaml", guarded},
		"earlier change":  {"a.yaml", strings.Replace(guarded, "first", "second", 1)},
		"a rule inserted": {"a.yaml", strings.Replace(guarded, "rules:\n", inserted, 1)},
		"included file":   {"_house.yaml", strings.Replace(guardedHouse, "exact", "careful", 1)},
		"a new bound":     {"_house.yaml", strings.Replace(guardedHouse, "!= 17", "!= 18", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, files{"a.yaml": guarded, "_house.yaml": guardedHouse}).open(loader.WithoutWatching(), loader.WithSettleTime(time.Hour))
			live := lookup(t, s.Catalog, "a")
			for cut := range len(strings.TrimSpace(rewrite.text)) {
				s.write(rewrite.file, rewrite.text[:cut])
				if s.Scan(); lookup(t, s.Catalog, "a").ID() != live.ID() {
					t.Fatalf("this went live:\n%s", rewrite.text[:cut])
				}
			}
		})
	}
}

func TestWhichEditsWait(t *testing.T) {
	t.Parallel()
	for _, edit := range []struct {
		name, from, to string
		waits          bool
	}{
		{"the prompt", "apples", "pears", false},
		{"a message", "Not 20.", "Anything but 20.", false},
		{"a rule", "!= 20", "!= 22", false},
		{"a bound", "maximum: 1000", "maximum: 100", false},
		{"the criteria", "is right", "is exact", false},
		{"a new rule", "rules:\n", "rules:\n  - {rule: output.count != 5, message: Not 5.}\n", false},
		{"a new field", "  fields:\n", "  fields:\n    note?: string\n", false},
		{"the off switch", "{attempts: 2}\n", "{attempts: 2}\ndisabled: true\n", false},
		{"a comment at the end", "{attempts: 2}\n", "{attempts: 2}\n# checked\n", false},
		{"no rule", "  - rule: output.count != 20\n    message: Not 20.\n    on_fail: stop\n", "", true},
		{"no bound", "      minimum: 0\n", "", true},
		{"no include", "include: [_house.yaml]\n", "", true},
		{"no judge", "  mode: always\n", "", true},
		{"no criteria", "  criteria: The count is right.\n", "", true},
		{"no adjustment", guarded[strings.Index(guarded, "adjust:"):strings.Index(guarded, "rules:")], "", true},
	} {
		t.Run(edit.name, func(t *testing.T) {
			s := newSite(t, files{"a.yaml": guarded, "_house.yaml": guardedHouse}).open(loader.WithoutWatching(), loader.WithSettleTime(time.Hour))
			live := lookup(t, s.Catalog, "a")
			s.write("a.yaml", strings.Replace(guarded, edit.from, edit.to, 1))
			if waits, kept := s.Scan(), lookup(t, s.Catalog, "a").ID() == live.ID(); waits != edit.waits || kept != edit.waits {
				t.Errorf("waits: %v, kept the old revision: %v; %v", waits, kept, s.status("a").Problems)
			}
		})
	}
}

func TestIntentsThatShareAFileWaitTogether(t *testing.T) {
	t.Parallel()
	const shared = `{"$defs": {"a": {"type": "integer", "minimum": 0}, "b": {"type": "integer"}}}`
	uses := func(name string) string {
		return "prompt: Count the apples.\noutput: {$ref: 'n.schema.json#/$defs/" + name + "'}\n"
	}
	s := newSite(t, files{"a.yaml": uses("a"), "b.yaml": uses("b"), "n.schema.json": shared}).open(loader.WithoutWatching(), loader.WithSettleTime(time.Hour))
	s.write("n.schema.json", strings.Replace(shared, `, "minimum": 0`, "", 1))
	if waits := s.Scan(); !waits || len(s.events) > 0 {
		t.Errorf("waits: %v, with %d events", waits, len(s.events))
	}
}
