package tree

import (
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/intentd/intentd/internal/table"
)

// Cache reads each file once, so that all who share a file see the same
// content, until Refresh finds it changed. Only Read is safe for concurrent use.
type Cache struct {
	// Tables, if set, gives the files of tables in place of the directory.
	Tables func(path string) *File
	// Unsaved has texts to read in place of the files at their paths, which need not exist.
	Unsaved map[string]string

	dir    Dir
	lock   sync.Mutex
	files  map[key]*tracked
	rounds uint32
}

type key struct {
	path  string
	limit int
}

type tracked struct {
	first           sync.Once
	file            *File
	info            fs.FileInfo // nil if there is no file
	folder          string
	read, changedAt time.Time
}

// NewCache returns an empty cache.
func NewCache(dir Dir) *Cache { return &Cache{dir: dir, files: map[key]*tracked{}} }

// Read returns the file at path, which may be up to limit bytes long.
func (c *Cache) Read(path string, limit int) *File {
	c.lock.Lock()
	t := c.files[key{path, limit}]
	if t == nil {
		t = new(tracked)
		c.files[key{path, limit}] = t
	}
	c.lock.Unlock()
	t.first.Do(func() { c.load(key{path, limit}, t) })
	return t.file
}

// ReadTable returns the file of a table.
func (c *Cache) ReadTable(path string) *File {
	if c.Tables != nil {
		return c.Tables(path)
	}
	return c.Read(path, table.MaxBytes)
}

func (c *Cache) load(k key, t *tracked) {
	t.read = time.Now()
	file, info, folder := c.dir.read(k.path, k.limit)
	if text, edited := c.Unsaved[k.path]; edited {
		outside := file.Outside
		file = NewFile(k.path, text)
		file.Outside, file.limit = outside, k.limit
	}
	if t.file == nil || *t.file != *file {
		t.file, t.changedAt = file, time.Now()
	} else if !sameState(t.info, info) {
		t.changedAt = time.Now()
	}
	t.info, t.folder = info, folder
}

// Doubt says which files to read again although they look unchanged.
type Doubt struct {
	All   bool
	Names map[string]bool // base names
	// Some takes the files in turns, which catches a rewrite that kept the size and the time.
	Some bool
}

// Refresh brings every file up to date.
func (c *Cache) Refresh(doubt Doubt) {
	turns := c.turns()
	if doubt.Some {
		c.rounds++
	}
	for k, t := range c.files {
		itsTurn := doubt.Some && (crc32.ChecksumIEEE([]byte(k.path))+c.rounds)%turns == 0
		if doubt.All || doubt.Names[path.Base(k.path)] || itsTurn || t.readTooSoon() || c.moved(k, t) {
			c.load(k, t)
		}
	}
}

// turns spreads the reading of a large directory over up to 30 rounds.
func (c *Cache) turns() uint32 {
	const bytesPerRound, bytesPerOpen = 256 << 10, 8 << 10
	total := 0
	for _, t := range c.files {
		total += bytesPerOpen + len(t.file.Text)
	}
	return uint32(min(1+total/bytesPerRound, 30))
}

// readTooSoon reports whether a write since the read could have got the same
// timestamp as the one before it. The coarsest clocks tick every two seconds.
func (t *tracked) readTooSoon() bool {
	return t.info != nil && t.read.Sub(t.info.ModTime()).Abs() <= 2*time.Second && time.Since(t.read) > 2*time.Second
}

func (c *Cache) moved(k key, t *tracked) bool {
	info, _ := fs.Stat(c.dir.FS, k.path)
	return !sameState(t.info, info)
}

func sameState(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	identifiable := os.SameFile(a, a)
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode() && (!identifiable || os.SameFile(a, b))
}

// Current reports whether f is what the last Refresh found.
func (c *Cache) Current(f *File) bool { return c.files[f.key()].file == f }

// Moved reports whether f has been touched since it was last read.
func (c *Cache) Moved(f *File) bool { return c.moved(f.key(), c.files[f.key()]) }

// ChangedAt returns when f was last found changed or touched. It goes by this
// program's clock, since a file server's may be off.
func (c *Cache) ChangedAt(f *File) time.Time { return c.files[f.key()].changedAt }

func (f *File) key() key { return key{f.Path, f.limit} }

// Keep forgets every file but those.
func (c *Cache) Keep(files []*File) {
	kept := make(map[key]bool, len(files))
	for _, f := range files {
		kept[f.key()] = true
	}
	maps.DeleteFunc(c.files, func(k key, _ *tracked) bool { return !kept[k] })
}

// Folders returns the operating system's folders that really hold the files.
func (c *Cache) Folders() map[string]bool {
	folders := map[string]bool{}
	for _, t := range c.files {
		folders[t.folder] = true
	}
	return folders
}

// Put has the cache give a file in place of the one at its path.
func (c *Cache) Put(file *File, limit int) {
	t := &tracked{file: file}
	t.first.Do(func() {})
	c.files[key{file.Path, limit}] = t
}

// Find returns the files of one intent.
func (c *Cache) Find(name string) []string {
	saved := c.dir.Find(name)
	return slices.DeleteFunc(PathsOf(name), func(file string) bool {
		_, edited := c.Unsaved[file]
		return !edited && !slices.Contains(saved, file)
	})
}

// Names returns the names of the intents, for suggestions.
func (c *Cache) Names() []string { return c.dir.Names() }

// Siblings returns the names in the folder of a file, for suggestions.
func (c *Cache) Siblings(file string) (names []string) {
	entries, _ := fs.ReadDir(c.dir.FS, path.Dir(file))
	for _, entry := range entries {
		if entry.Name() != path.Base(file) {
			names = append(names, entry.Name())
		}
	}
	return names
}
