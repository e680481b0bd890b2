// Package folder reads and saves the files of an intents directory for an
// editor. It touches nothing outside the directory, and never writes over
// content that the editor has not seen.
package folder

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
)

// MaxFileBytes is the size of the largest file that the loader reads.
const MaxFileBytes = 1 << 20

// The refusals. Each completes a sentence that starts with the file's path.
var (
	ErrChanged = errors.New("was changed elsewhere just now, and is left as it is. Look at it, then try again")
	ErrExists  = errors.New("exists already. Choose another name")
	ErrMissing = errors.New("does not exist")

	errLink     = errors.New("is a link to a file that cannot be edited here, such as one outside the intents folder. Open it in your own editor")
	errNotPlain = errors.New("is not an ordinary file")
	errReadOnly = errors.New("is read-only. Make it writable, then save again")
	errTooLarge = fmt.Errorf("is larger than the limit of %d MiB. Make it smaller, or split it into several files", MaxFileBytes>>20)
)

// Folder is an intents directory. Paths within it are slash paths.
type Folder struct {
	Dir string

	saving sync.Mutex
}

// File is the content of a file at one moment.
type File struct {
	Text string `json:"text"` // with \n line ends and no byte order mark
	Hash string `json:"hash"` // of the bytes on disk
}

// Read returns a file's content.
func (f *Folder) Read(file string) (File, error) {
	root, target, err := f.open(file)
	if err != nil {
		return File{}, err
	}
	defer root.Close()
	data, _, err := read(root, target)
	if err != nil {
		return File{}, err
	}
	return Decode(data)
}

// Decode returns some bytes as the editor would show them.
func Decode(data []byte) (File, error) {
	text, _, err := decode(data)
	if err != nil {
		return File{}, err
	}
	return File{Text: text, Hash: hashOf(data)}, nil
}

// Save puts text in place of the content whose hash is base, in one step, and
// returns the new hash. An empty base stands for a file that is not there yet.
// The file keeps its mode, encoding and line ends.
func (f *Folder) Save(file, text, base string) (hash string, err error) {
	f.saving.Lock()
	defer f.saving.Unlock()
	root, target, err := f.open(file)
	if err != nil {
		return "", err
	}
	defer root.Close()

	old, info, err := readExpected(root, target, base)
	if err == nil && info == nil {
		err = checkFree(root, target, "")
	}
	if err != nil {
		return "", err
	}
	if info != nil && info.Mode()&0o200 == 0 {
		return "", errReadOnly
	}
	_, style, err := decode(old)
	if err != nil {
		return "", err
	}
	data, err := style.encode(text)
	if err != nil {
		return "", err
	}
	if len(data) > MaxFileBytes {
		return "", errTooLarge
	}

	temporary := path.Join(path.Dir(target), ".saving-"+rand.Text()) // the loader skips names with a dot
	defer func() { _ = root.Remove(temporary) }()                    // gone already if all went well
	if err := write(root, temporary, data, info); err != nil {
		return "", failure("saved", err)
	}
	// Writing to the disk takes long enough for another editor to get in.
	if _, _, err := readExpected(root, target, base); err != nil {
		return "", err
	}
	if err := root.Rename(temporary, target); err != nil {
		return "", failure("saved", err)
	}
	return hashOf(data), nil
}

// Add writes a new file, which may be too large to edit.
func (f *Folder) Add(file string, data []byte) error {
	return f.change(file, func(root *os.Root) error {
		if err := checkFree(root, file, ""); err != nil {
			return err
		}
		return failure("saved", write(root, file, data, nil))
	})
}

// Rename moves a file, or a link, to a name that is free. The error is about that name.
func (f *Folder) Rename(file, to string) error {
	return f.change(file, func(root *os.Root) error {
		if err := checkFree(root, to, file); err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(to), 0o777); err != nil {
			return failure("made", err)
		}
		return failure("made", root.Rename(file, to))
	})
}

// Delete removes a file, or a link, whose content has the hash base. An empty base is for a file that cannot be read here.
func (f *Folder) Delete(file, base string) error {
	return f.change(file, func(root *os.Root) error {
		if now, _ := f.Read(file); now.Hash != base {
			return ErrChanged
		}
		return failure("deleted", root.Remove(file))
	})
}

// Has reports whether there is anything at a path.
func (f *Folder) Has(file string) bool {
	_, err := os.Lstat(filepath.Join(f.Dir, file))
	return !errors.Is(err, fs.ErrNotExist)
}

func (f *Folder) change(file string, do func(*os.Root) error) error {
	f.saving.Lock()
	defer f.saving.Unlock()
	root, _, err := f.open(file)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}

// open returns the directory and the path that file really has in it, so that
// saving through a link changes its target and leaves the link a link.
func (f *Folder) open(file string) (root *os.Root, target string, err error) {
	if err := CheckPath(file); err != nil {
		return nil, "", err
	}
	dir, err := filepath.Abs(f.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, "", failure("reached", err)
	}
	if actual, err := filepath.EvalSymlinks(filepath.Join(dir, file)); err == nil {
		within, err := filepath.Rel(dir, actual)
		if file = filepath.ToSlash(within); err != nil || CheckPath(file) != nil {
			return nil, "", errLink
		}
	}
	if root, err = os.OpenRoot(dir); err != nil {
		return nil, "", failure("reached", err)
	}
	return root, file, nil
}

func read(root *os.Root, file string) ([]byte, fs.FileInfo, error) {
	info, err := root.Lstat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, ErrMissing
	case err != nil:
		return nil, nil, failure("reached", err)
	case !info.Mode().IsRegular():
		return nil, nil, errNotPlain
	case info.Size() > MaxFileBytes:
		return nil, nil, errTooLarge
	}
	data, err := root.ReadFile(file)
	if err != nil {
		return nil, nil, failure("read", err)
	}
	return data, info, nil
}

// readExpected reads a file if it is as base says. The info is nil if there is rightly none.
func readExpected(root *os.Root, file, base string) ([]byte, fs.FileInfo, error) {
	data, info, err := read(root, file)
	switch missing := errors.Is(err, ErrMissing); {
	case missing && base == "":
		return nil, nil, nil
	case err != nil && !missing:
		return nil, nil, err
	case base == "":
		return nil, nil, ErrExists
	case missing || hashOf(data) != base:
		return nil, nil, ErrChanged
	}
	return data, info, nil
}

// write creates a file with the permissions of like, if that is not nil.
func write(root *os.Root, file string, data []byte, like fs.FileInfo) error {
	if err := root.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	out, err := root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if like != nil {
		err = out.Chmod(like.Mode().Perm())
	}
	if err == nil {
		_, err = out.Write(data)
	}
	return errors.Join(err, out.Sync(), out.Close())
}

// failure leaves out the system call and the temporary name, which mean nothing to an author.
func failure(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot be %s: %w", verb, cmp.Or(errors.Unwrap(err), err))
}

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
