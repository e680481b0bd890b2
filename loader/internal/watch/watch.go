// Package watch turns the operating system's file events into hints that a
// directory is worth scanning. Hints can be missing or needless, so nothing
// may depend on them but speed.
package watch

import (
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Hints watches folders, never files, since editors replace those. One goroutine uses it.
type Hints struct {
	root    string
	logger  *slog.Logger
	events  *fsnotify.Watcher // nil if the system has none to give
	watched map[string]fs.FileInfo
	warning sync.Once
	reader  sync.WaitGroup
	stirred chan struct{}

	lock  sync.Mutex
	names map[string]bool
	above string // the folder above root, while it is watched only for root's sake
}

// New returns hints for the directory at the absolute path root. It watches nothing yet.
func New(root string, logger *slog.Logger) *Hints {
	h := &Hints{root: root, logger: logger, watched: map[string]fs.FileInfo{}, stirred: make(chan struct{}, 1), names: map[string]bool{}}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		h.warn(err)
		return h
	}
	h.events = events
	h.reader.Go(h.read)
	return h
}

func (h *Hints) warn(err error) {
	h.warning.Do(func() {
		h.logger.Warn("file events are not available, so edits go live with the next poll", "error", err)
	})
}

// Close ends every watch.
func (h *Hints) Close() {
	if h.events != nil {
		_ = h.events.Close() // nothing is lost
		h.reader.Wait()
	}
}

func (h *Hints) read() {
	for {
		select {
		case event, open := <-h.events.Events:
			if !open {
				return
			}
			if !h.note(event) {
				continue
			}
		case _, open := <-h.events.Errors: // events were dropped
			if !open {
				return
			}
		}
		select {
		case h.stirred <- struct{}{}:
		default:
		}
	}
}

// busyFiles are the extensions of what programs keep writing to, and intents hardly ever name.
var busyFiles = []string{".log", ".jsonl", ".csv", ".swp"}

func (h *Hints) note(event fsnotify.Event) (matters bool) {
	folder, name := filepath.Dir(event.Name), filepath.Base(event.Name)
	if event.Op == fsnotify.Write && slices.Contains(busyFiles, filepath.Ext(name)) {
		return false
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	if folder == h.above && name != filepath.Base(h.root) {
		return false
	}
	h.names[name] = true
	return true
}

// Stirred receives after an event.
func (h *Hints) Stirred() <-chan struct{} { return h.stirred }

// Gather waits until there has been no event for the quiet time, but not for
// ever, and returns the base names of the files that events have named.
func (h *Hints) Gather(quiet time.Duration) map[string]bool {
	for patience, busy := time.After(20*quiet), true; busy; {
		select {
		case <-h.stirred:
		case <-time.After(quiet):
			busy = false
		case <-patience:
			busy = false
		}
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	names := h.names
	h.names = map[string]bool{}
	return names
}

// Follow watches what those paths lead to now, and nothing else. It reports
// whether a change may have gone unheard, because a watch is new or came too late.
func (h *Hints) Follow(folders map[string]bool) (gap bool) {
	if h.events == nil {
		return false
	}
	wanted := map[string]fs.FileInfo{}
	for folder := range folders {
		if actual, info := resolve(folder); info != nil {
			wanted[actual] = info
		}
	}
	gap = h.followRoot(wanted)

	active := map[string]bool{} // the system drops the watch of a folder that is moved or deleted
	for _, folder := range h.events.WatchList() {
		if active[folder] = os.SameFile(h.watched[folder], wanted[folder]); !active[folder] {
			_ = h.events.Remove(folder) // it may have been dropped meanwhile
		}
	}
	for folder := range wanted {
		if active[folder] {
			continue
		}
		if err := h.events.Add(folder); os.IsNotExist(err) {
			gap = true
		} else if err != nil {
			h.warn(err)
		}
	}
	h.watched = wanted
	return gap || slices.ContainsFunc(h.events.WatchList(), func(folder string) bool { return !active[folder] })
}

// followRoot adds the folder above a root that is missing or a link, since only
// there does its return or its swap show. It reports a root that is on the move right now.
func (h *Hints) followRoot(wanted map[string]fs.FileInfo) (moving bool) {
	above := ""
	if root, err := os.Lstat(h.root); err == nil && root.IsDir() {
		actual, _ := resolve(h.root)
		moving = actual != "" && wanted[actual] == nil
	} else if parent, info := resolve(filepath.Dir(h.root)); info != nil && wanted[parent] == nil {
		above, wanted[parent] = parent, info
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	h.above = above
	return moving
}

func resolve(folder string) (actual string, info fs.FileInfo) {
	if actual, _ = filepath.EvalSymlinks(folder); actual != "" {
		info, _ = os.Stat(actual)
	}
	return actual, info
}
