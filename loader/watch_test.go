package loader_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/loader"
)

// bothWays runs a test on events alone, and on polling alone.
func bothWays(t *testing.T, test func(t *testing.T, opts ...loader.Option)) {
	t.Parallel()
	t.Run("events", func(t *testing.T) { test(t) })
	t.Run("polling", func(t *testing.T) { test(t, loader.WithoutEvents(), loader.WithPollInterval(10*time.Millisecond)) })
}

func TestWaysToSave(t *testing.T) {
	for name, save := range map[string]func(s *site, text string){
		"in place":  func(s *site, text string) { s.write("a.yaml", text) },
		"by rename": func(s *site, text string) { s.replace("a.yaml", text) },
		"vim": func(s *site, text string) {
			s.write(".a.yaml.swp", "swap")
			s.write("4913", "")
			s.remove("4913")
			s.rename("a.yaml", "a.yaml~")
			s.write("a.yaml", text)
			s.remove("a.yaml~")
		},
		"JetBrains": func(s *site, text string) {
			s.write("a.yaml___jb_tmp___", text)
			s.rename("a.yaml", "a.yaml___jb_old___")
			s.rename("a.yaml___jb_tmp___", "a.yaml")
			s.remove("a.yaml___jb_old___")
		},
		"same size and time": func(s *site, text string) {
			s.write("a.yaml", text)
			must(s.t, os.Chtimes(s.path("a.yaml"), time.Time{}, time.Unix(1, 0)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, opts ...loader.Option) {
				s := newSite(t, files{"a.yaml": ""})
				save(s, counter(1))
				s.open(append(opts, loader.WithSettleTime(time.Hour))...) // an ordinary save must not have to settle
				for limit := 2; limit <= 4; limit++ {
					save(s, counter(limit))
					s.awaitLimit("a", limit)
				}
				if all := s.Status(); len(all) != 1 {
					t.Errorf("an editor's files became intents: %+v", all)
				}
			})
		})
	}
}

func TestManyFilesAtOnce(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		const count = 30
		initial := files{}
		for i := range count {
			initial[fmt.Sprintf("i%d.yaml", i)] = counter(1)
		}
		s := newSite(t, initial).open(append(opts, loader.WithSettleTime(time.Hour))...)
		for file := range initial { // as git checkout does it
			s.remove(file)
			s.write(file, counter(2))
		}
		for range count {
			if event := <-s.events; event.Kind != loader.Activated {
				t.Fatalf("got %+v", event)
			}
		}
		for file := range initial {
			s.wantLimit(strings.TrimSuffix(file, ".yaml"), 2)
		}
	})
}

func TestConfigMap(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		s := newSite(t, nil)
		publish := func(limit int) {
			version := fmt.Sprint("..2026_", limit)
			s.write(version+"/a.yaml", "include: [_house.yaml]\n"+counter(limit))
			s.write(version+"/_house.yaml", fmt.Sprintf("system: Count to %d.\n", limit))
			s.link(version, "..data_tmp")
			s.rename("..data_tmp", "..data")
			s.remove(fmt.Sprint("..2026_", limit-1))
		}
		publish(1)
		s.link("..data/a.yaml", "a.yaml")
		s.link("..data/_house.yaml", "_house.yaml")
		s.open(opts...)
		for limit := 2; limit <= 3; limit++ {
			publish(limit)
			if event := s.await("a", loader.Activated); len(event.Files) != 2 {
				t.Errorf("the files did not swap together: %+v", event)
			}
			s.wantLimit("a", limit)
		}
		if all := s.Status(); len(all) != 1 {
			t.Errorf("the hidden folders became intents: %+v", all)
		}
	})
}

func TestSubfolders(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		s := newSite(t, nil).open(opts...)
		for range 2 {
			s.write("shop/fruit/a.yaml", counter(1))
			s.awaitLimit("shop/fruit/a", 1)
			s.write("shop/fruit/a.yaml", counter(2))
			s.awaitLimit("shop/fruit/a", 2)
			s.remove("shop")
			s.await("shop/fruit/a", loader.Removed)
			if _, err := s.Lookup("shop/fruit/a"); !errors.Is(err, loader.ErrNotFound) {
				t.Errorf("after its removal: %v", err)
			}
		}
	})
}

func TestLinkedFileAndFolder(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		s := newSite(t, files{"../kept/a.yaml": counter(1), "../team/b.yaml": counter(1)})
		s.link("../kept/a.yaml", "a.yaml")
		s.link("../team", "team")
		s.link(".", "loop")
		s.open(opts...)
		s.write("../kept/a.yaml", counter(2))
		s.awaitLimit("a", 2)
		s.write("../team/b.yaml", counter(3))
		s.awaitLimit("team/b", 3)
		if all := s.Status(); len(all) != 2 {
			t.Errorf("the loop was followed: %+v", all)
		}
	})
}

// logLines is a log that a test can wait on.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func (l logLines) option() loader.Option {
	return loader.WithLogger(slog.New(slog.NewTextHandler(l, nil)))
}

func TestDirectoryGoneAndBack(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		log := make(logLines, 100)
		s := newSite(t, files{"a.yaml": counter(1)}).open(append(opts, log.option())...)
		s.rename(".", "../away")
		wantText(t, <-log, "level=WARN", "every intent keeps serving")
		if err := s.Reload(); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("Reload returned %v", err)
		}
		s.wantLimit("a", 1)

		s.write("a.yaml", counter(2))
		s.awaitLimit("a", 2)
		s.write("a.yaml", counter(3))
		s.awaitLimit("a", 3)
	})
}

// The same wait that removes the intents of an empty directory leaves those of a missing one.
func TestDirectoryGoneForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, files{"a.yaml": counter(1)}).open(loader.WithoutWatching())
		scanBeforeAndAfterAnHour := func() {
			s.Scan()
			time.Sleep(time.Hour)
			s.Scan()
		}
		s.rename(".", "../away")
		scanBeforeAndAfterAnHour()
		s.wantLimit("a", 1)

		must(t, os.Mkdir(s.dir, 0o755))
		scanBeforeAndAfterAnHour()
		s.await("a", loader.Removed)
	})
}

func TestDirectoryReplaced(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		s := newSite(t, files{"a.yaml": counter(1), "../next/a.yaml": counter(2)}).open(opts...)
		s.rename(".", "../old")
		must(t, os.Rename(filepath.Join(filepath.Dir(s.dir), "next"), s.dir))
		s.awaitLimit("a", 2)
		s.write("a.yaml", counter(3))
		s.awaitLimit("a", 3)
	})
}

func TestDirectoryIsASwappedLink(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		s := newSite(t, files{"../v1/a.yaml": counter(1), "../v2/a.yaml": counter(2)})
		s.remove(".")
		s.link("v1", ".")
		s.open(opts...)
		s.link("v2", "../next")
		s.rename("../next", ".")
		s.awaitLimit("a", 2)
		s.write("a.yaml", counter(3))
		s.awaitLimit("a", 3)
	})
}

func TestGoodBrokenGood(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		s := newSite(t, files{"a.yaml": counter(1), "b.yaml": counter(1)}).open(opts...)
		stop := keepDoing(func() {
			if !s.accepts("a", 1) {
				t.Error("a call failed")
			}
		})
		defer stop()

		s.replace("a.yaml", strings.Replace(counter(2), "output.count", "output.cuont", 1))
		s.await("a", loader.Rejected)
		wantText(t, s.status("a").Problems, "a.yaml:8:", "cuont")
		s.wantLimit("a", 1)
		s.write("b.yaml", counter(5))
		s.awaitLimit("b", 5)

		s.write("a.yaml", counter(3))
		s.awaitLimit("a", 3)
		if problems := s.status("a").Problems; len(problems) > 0 {
			t.Errorf("the status did not clear: %v", problems)
		}
	})
}

func TestMissingDependencyAppears(t *testing.T) {
	bothWays(t, func(t *testing.T, opts ...loader.Option) {
		s := newSite(t, files{"a.yaml": "include: [_shared/deep/house.yaml]\n" + counter(1)}).open(opts...)
		wantText(t, s.status("a").Problems, "does not exist")
		s.write("_shared/deep/house.yaml", "system: Be exact.\n")
		s.awaitLimit("a", 1)
		s.write("_shared/deep/house.yaml", "system: Be very exact.\n")
		s.await("a", loader.Activated)
	})
}

// keepDoing repeats work in the background until stop is called. It does it
// first and last as well, since the background may never get a turn.
func keepDoing(work func()) (stop func()) {
	work()
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stopping:
				return
			case <-time.After(time.Millisecond):
				work()
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
		work()
	}
}
