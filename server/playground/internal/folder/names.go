package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Kind is what a file is for.
type Kind string

// The kinds.
const (
	Intent Kind = "intent"
	Shared Kind = "shared" // shared parts, a schema or a test's input
	Table  Kind = "table"
	// Copy is the version that lost a conflict. Its name ends in .copy, so nothing loads it.
	Copy Kind = "copy"
)

// KindOf returns the kind of a file by its name, or "" if it is none of ours.
func KindOf(file string) Kind {
	switch name := strings.TrimSuffix(file, path.Ext(file)); path.Ext(file) {
	case ".yaml", ".yml", ".json":
		if strings.Contains("/"+name, "/_") || strings.HasSuffix(name, ".schema") {
			return Shared
		}
		return Intent
	case ".csv", ".tsv", ".jsonl":
		return Table
	case ".copy":
		if KindOf(name) != "" {
			return Copy
		}
	}
	return ""
}

// IntentName returns the intent that a file defines, or "" if it is of another kind.
func IntentName(file string) string {
	if KindOf(file) != Intent {
		return ""
	}
	return strings.TrimSuffix(file, path.Ext(file))
}

// CheckPath refuses a path that is not that of a file to edit.
func CheckPath(file string) error {
	switch {
	case strings.ContainsAny(file, `\:`):
		return unportable(file)
	case !fs.ValidPath(file):
		return errors.New("is not a path inside the intents folder. Write one such as billing/refund, with a name on both sides of each /")
	case strings.Contains("/"+file, "/."):
		return errors.New("would be hidden, since a part of it starts with a dot. Leave the dot out")
	case strings.HasPrefix(strings.ToLower(path.Base(file)), "intentd.yaml"): // it says where keys are sent, and may lie among the intents
		return errors.New("is the name of the operator's settings, which cannot be edited here")
	case KindOf(file) == "":
		return errors.New("is not a file that can be edited here. Their names end in .yaml, .yml, .json, .csv, .tsv or .jsonl")
	}
	return nil
}

var signs = map[rune]string{
	':': "a colon", '\\': "a backslash", '*': "a star", '?': "a question mark", '"': "a quotation mark",
	'<': "an angle bracket", '>': "an angle bracket", '|': "a bar",
}

func unportable(file string) error {
	for _, r := range file {
		if sign, found := signs[r]; found {
			return fmt.Errorf("has %s (%c), which Windows does not allow in a file's name. Leave it out, or write a dash", sign, r)
		}
	}
	return nil
}

// checkFree refuses a new name that would clash with another on some computer,
// since the folder is likely to be shared. The file that is to take the name does not count.
func checkFree(root *os.Root, file, taker string) error {
	if err := cmp.Or(CheckPath(file), unportable(file)); err != nil {
		return err
	}
	for at := file; at != "."; at = path.Dir(at) {
		entries, _ := fs.ReadDir(root.FS(), path.Dir(at)) // a folder that is not there yet holds no rival
		if at != file && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == path.Base(at) }) {
			continue
		}
		for _, entry := range entries {
			switch other := path.Join(path.Dir(at), entry.Name()); {
			case other == taker:
			case other == file || KindOf(at) == Intent && IntentName(at) == IntentName(other):
				return ErrExists
			case strings.EqualFold(other, at) || KindOf(at) == Intent && strings.EqualFold(IntentName(at), IntentName(other)):
				return fmt.Errorf("differs from `%s` only in capitals, which macOS and Windows do not tell apart. Choose another name", other)
			}
		}
	}
	return nil
}

// Others lists the editable files that are not intents.
func (f *Folder) Others() (files []string) {
	// A folder that cannot be read is passed over: the rest is still worth listing.
	_ = fs.WalkDir(os.DirFS(f.Dir), ".", func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil: // the directory itself is gone
		case entry.IsDir() && file != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && CheckPath(file) == nil && KindOf(file) != Intent:
			files = append(files, file)
		}
		return nil
	})
	return files
}
