package tree

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
)

// File is a file's content at one moment, or the reason why there is none.
// It never changes.
type File struct {
	Path string
	Text string
	Blob string // the hash that git gives the content
	// Fault completes the sentence "the file ...". It is "" if the file was read.
	Fault string
	// Outside is where the file really is, if a link leads out of the directory.
	Outside string

	limit int
}

// Missing is the Fault of a file that is not there.
const Missing = "does not exist"

// NewFile returns a file that holds text, wherever that came from.
func NewFile(path, text string) *File {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(text))
	hash.Write([]byte(text))
	return &File{Path: path, Text: text, Blob: fmt.Sprintf("%x", hash.Sum(nil))}
}

// WithPath returns the file that has that path, or nil.
func WithPath(files []*File, path string) *File {
	for _, file := range files {
		if file.Path == path {
			return file
		}
	}
	return nil
}

// Same reports whether the two have the same content, or the same fault.
func (f *File) Same(other *File) bool { return f.Blob == other.Blob && f.Fault == other.Fault }

// Reaches reports whether an intent in f may use the other file. A link must
// not bring in a file from outside, unless the intent itself is kept there.
func (f *File) Reaches(other *File) bool {
	return other.Outside == "" || f.Outside != "" && within(filepath.Dir(f.Outside), other.Outside)
}

func within(folder, file string) bool {
	relative, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(relative)
}

// read also returns the file's state from before the read, so that a write
// during it shows as a change later, and the folder that really holds it.
func (d Dir) read(path string, limit int) (file *File, info fs.FileInfo, folder string) {
	info, err := fs.Stat(d.FS, path)
	text := ""
	if err == nil {
		text, err = d.contents(path, info, limit)
	}
	if file = NewFile(path, text); err != nil {
		file = &File{Path: path, Fault: fault(err)}
	}
	file.limit = limit
	if d.Root == "" {
		return file, info, ""
	}
	written := filepath.Join(d.Root, filepath.FromSlash(path))
	actual, err := filepath.EvalSymlinks(written)
	if err != nil {
		return file, info, filepath.Dir(written)
	}
	if actual != written {
		if root, err := filepath.EvalSymlinks(d.Root); err == nil && !within(root, actual) {
			file.Outside = actual
		}
	}
	return file, info, filepath.Dir(actual)
}

// refusal is a Fault that is not the operating system's.
type refusal string

func (r refusal) Error() string { return string(r) }

func (d Dir) contents(path string, info fs.FileInfo, limit int) (string, error) {
	switch {
	case info.IsDir():
		return "", refusal("is a folder")
	case !info.Mode().IsRegular(): // opening a pipe would block
		return "", refusal("is a pipe, socket or device, not an ordinary file")
	case info.Size() > int64(limit):
		return "", tooLarge(limit)
	}
	file, err := d.FS.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return "", tooLarge(limit)
	}
	return string(data), err
}

func tooLarge(limit int) refusal {
	return refusal(fmt.Sprintf("is larger than the limit of %d MiB", limit>>20))
}

func fault(err error) string {
	if refused, ok := errors.AsType[refusal](err); ok {
		return string(refused)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Missing
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return "cannot be read: " + strings.TrimSuffix(err.Error(), ".")
}
