// Package tree finds and reads the files of an intents directory, and notices
// when they change.
package tree

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Dir is an intents directory. Paths within it are slash paths.
type Dir struct {
	FS fs.FS
	// Root is the directory's absolute path, or "" if FS is not the operating system's.
	Root string
}

var extensions = []string{".json", ".yaml", ".yml"}

// IntentName returns the name of the intent that a file at that path defines, if it defines one.
func IntentName(file string) (name string, ok bool) {
	extension := path.Ext(file)
	name = strings.TrimSuffix(file, extension)
	return name, slices.Contains(extensions, extension) && ValidName(name) && file != "intentd.yaml"
}

// ValidName reports whether an intent can have that name.
func ValidName(name string) bool {
	return fs.ValidPath(name) && !strings.HasSuffix(name, ".schema") && !slices.ContainsFunc(strings.Split(name, "/"), hidden)
}

func hidden(base string) bool { return strings.HasPrefix(base, ".") || strings.HasPrefix(base, "_") }

// Listing is what a directory holds.
type Listing struct {
	// Intents has the files of each name, sorted. More than one is a mistake.
	Intents map[string][]string
	Folders []string
	// Unreadable has the folders whose contents are unknown.
	Unreadable map[string]error
}

// List finds every intent, through symbolic links. It fails only if the
// directory itself cannot be read.
func (d Dir) List() (Listing, error) {
	l := Listing{Intents: map[string][]string{}, Unreadable: map[string]error{}}
	return l, d.list(&l, ".", nil)
}

func (d Dir) list(l *Listing, folder string, parents []fs.FileInfo) error {
	info, err := fs.Stat(d.FS, folder)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return nil // a link back up
	}
	entries, err := fs.ReadDir(d.FS, folder)
	if err != nil {
		return err
	}
	l.Folders = append(l.Folders, folder)
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		at := path.Join(folder, entry.Name())
		if d.isFolder(at, entry) {
			if err := d.list(l, at, append(parents, info)); err != nil {
				l.Unreadable[at] = err
			}
		} else if name, ok := IntentName(at); ok {
			l.Intents[name] = append(l.Intents[name], at)
		}
	}
	return nil
}

func (d Dir) isFolder(at string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := fs.Stat(d.FS, at)
	return err == nil && info.IsDir()
}

// Names returns the names of the intents, sorted. A directory that is gone has none.
func (d Dir) Names() []string {
	listing, _ := d.List()
	return slices.Sorted(maps.Keys(listing.Intents))
}

// PathsOf returns the files that could define an intent.
func PathsOf(name string) (files []string) {
	for _, extension := range extensions {
		if _, ok := IntentName(name + extension); ok {
			files = append(files, name+extension)
		}
	}
	return files
}

// Find returns the files of one intent, without listing the directory.
func (d Dir) Find(name string) []string {
	return slices.DeleteFunc(PathsOf(name), func(file string) bool {
		info, err := fs.Lstat(d.FS, file)
		return err != nil || d.isFolder(file, fs.FileInfoToDirEntry(info))
	})
}

// Hides reports whether a file could be there although the listing lacks it.
func (l Listing) Hides(file string) bool {
	for folder, err := range l.Unreadable {
		if strings.HasPrefix(file, folder+"/") && !os.IsNotExist(err) {
			return true
		}
	}
	return false
}
