package playground

import (
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/problem"
)

// checkShared checks the buffer of a shared file or schema, and every intent
// that uses it, as if it were saved.
func (p *playground) checkShared(in buffer) (report, *problem.Problem) {
	root, err := os.OpenRoot(p.catalog.Dir())
	if err != nil {
		return report{}, problem.New(http.StatusInternalServerError, "The intents folder cannot be read: %v.", err)
	}
	defer root.Close()
	options := slices.Concat(p.options, []loader.Option{loader.Only(), loader.WithLogger(slog.New(slog.DiscardHandler))})
	catalog, err := loader.OpenFS(overlay{root.FS(), in}, options...)
	if err != nil {
		return report{}, problem.New(http.StatusInternalServerError, "The file cannot be checked: %v.", err)
	}
	defer catalog.Close()

	checked := report{Shared: true, Problems: catalog.CheckFile(in.Path)}
	for _, status := range p.catalog.Status() {
		if uses(status, in.Path) {
			_, problems := catalog.Draft(status.Name, nil)
			checked.Problems.Add(problems...)
			checked.UsedBy = append(checked.UsedBy, status.Name)
		}
	}
	// Every intent repeats a mistake that lies in the shared file itself.
	checked.Problems = slices.CompactFunc(checked.Problems.Sorted(), func(a, b loader.Diagnostic) bool {
		a.Intent = b.Intent
		return a == b
	})
	return checked, nil
}

func uses(status loader.Status, path string) bool {
	return status.Live != nil && slices.ContainsFunc(status.Live.Files(), func(f loader.File) bool { return f.Path == path }) ||
		slices.ContainsFunc(status.Problems, func(d loader.Diagnostic) bool { return strings.HasSuffix(filepath.ToSlash(d.File), path) })
}

// overlay is a directory in which one file reads as the editor has it.
type overlay struct {
	disk   fs.FS
	edited buffer
}

func (o overlay) Open(name string) (fs.File, error) {
	file, err := o.disk.Open(name)
	if err != nil || name != o.edited.Path {
		return file, err
	}
	return editedFile{file, strings.NewReader(o.edited.Text)}, nil
}

// Stat spares the loader from opening a pipe, which would block.
func (o overlay) Stat(name string) (fs.FileInfo, error) { return fs.Stat(o.disk, name) }

type editedFile struct {
	fs.File
	text io.Reader
}

func (f editedFile) Read(into []byte) (int, error) { return f.text.Read(into) }
