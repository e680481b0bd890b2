package loader_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/intentd/intentd/loader"
)

func TestMain(m *testing.M) {
	if err := os.Unsetenv("INTENTD_MODEL"); err != nil {
		panic(err)
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

// files are texts by slash path.
type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for path, text := range f {
		fsys[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openFS(t testing.TB, f files, opts ...loader.Option) *loader.Catalog {
	t.Helper()
	catalog, err := loader.OpenFS(f.fs(), opts...)
	must(t, err)
	return catalog
}

func lookup(t testing.TB, catalog *loader.Catalog, name string) *loader.Revision {
	t.Helper()
	revision, err := catalog.Lookup(name)
	must(t, err)
	return revision
}

func wantText(t testing.TB, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// counter returns an intent that accepts an answer up to limit, and says so in its description.
func counter(limit int) string {
	return fmt.Sprintf(`description: up to %d
prompt: Count the apples.
output:
  fields:
    count: integer
rules:
  - name: small
    rule: output.count <= %[1]d
    message: Count again.
`, limit)
}

const broken = "prompt: [unclosed\n"

// site is a real directory and the catalog on it.
type site struct {
	*loader.Catalog
	t      testing.TB
	dir    string
	events chan loader.Event
}

// newSite makes the directory, and leaves it to open to open it.
func newSite(t testing.TB, initial files) *site {
	s := &site{t: t, dir: filepath.Join(t.TempDir(), "intents"), events: make(chan loader.Event, 1<<14)}
	must(t, os.Mkdir(s.dir, 0o755))
	for path, text := range initial {
		s.write(path, text)
	}
	return s
}

// open polls too rarely to matter, so that a test which passes has passed on events.
func (s *site) open(opts ...loader.Option) *site {
	s.t.Helper()
	var err error
	quick := []loader.Option{loader.WithPollInterval(time.Hour), loader.WithSettleTime(100 * time.Millisecond)}
	s.Catalog, err = loader.Open(s.dir, append(quick, opts...)...)
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, s.Close()) })
	s.Subscribe(func(event loader.Event) { s.events <- event })
	return s
}

func (s *site) path(file string) string { return filepath.Join(s.dir, filepath.FromSlash(file)) }

func (s *site) write(file, text string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(file)), 0o755))
	must(s.t, os.WriteFile(s.path(file), []byte(text), 0o644))
}

func (s *site) rename(from, to string) {
	s.t.Helper()
	must(s.t, os.Rename(s.path(from), s.path(to)))
}

func (s *site) remove(file string) {
	s.t.Helper()
	must(s.t, os.RemoveAll(s.path(file)))
}

// replace writes a file atomically.
func (s *site) replace(file, text string) {
	s.t.Helper()
	s.write(".next", text)
	s.rename(".next", file)
}

func (s *site) link(target, file string) {
	s.t.Helper()
	if err := os.Symlink(target, s.path(file)); err != nil {
		s.t.Skip("no symbolic links here:", err)
	}
}

// await returns the next event of that kind for the intent, and drops those before it.
func (s *site) await(name string, kind loader.EventKind) loader.Event {
	s.t.Helper()
	for patience := time.After(time.Minute); ; {
		select {
		case event := <-s.events:
			if event.Intent == name && event.Kind == kind {
				return event
			}
		case <-patience:
			s.t.Fatalf("%s was never %s; the status is %+v", name, kind, s.Status())
		}
	}
}

// awaitLimit waits for a counter to go live, and proves that its rule is in force.
func (s *site) awaitLimit(name string, limit int) {
	s.t.Helper()
	for {
		s.await(name, loader.Activated)
		if lookup(s.t, s.Catalog, name).Description() == fmt.Sprint("up to ", limit) {
			break
		}
	}
	s.wantLimit(name, limit)
}

func (s *site) wantLimit(name string, limit int) {
	s.t.Helper()
	if !s.accepts(name, limit) || s.accepts(name, limit+1) {
		s.t.Errorf("%s does not accept up to %d; the status is %+v", name, limit, s.Status())
	}
}

func (s *site) accepts(name string, count int) bool {
	return s.Verify(context.Background(), name, "apples", fmt.Sprintf(`{"count": %d}`, count)).Success
}

// reload returns the events of one Reload.
func (s *site) reload() (events []loader.Event) {
	s.t.Helper()
	must(s.t, s.Reload())
	for len(s.events) > 0 {
		events = append(events, <-s.events)
	}
	return events
}

// manual opens the site so that only reload changes it, and at once.
func (s *site) manual(opts ...loader.Option) *site {
	s.t.Helper()
	return s.open(append(opts, loader.WithoutWatching(), loader.WithSettleTime(0))...)
}

func (s *site) status(name string) loader.Status {
	s.t.Helper()
	for _, status := range s.Status() {
		if status.Name == name {
			return status
		}
	}
	s.t.Fatalf("%s has no status", name)
	return loader.Status{}
}
