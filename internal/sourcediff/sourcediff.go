// Package sourcediff compares the files of two revisions.
package sourcediff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/intentd/intentd/loader"
)

// File is one that differs.
type File struct {
	Path string `json:"path"`
	Diff string `json:"diff"` // in the unified format
}

// Between returns the files that differ, by path. The names head each side of a diff.
func Between(olderName string, older []loader.Source, newerName string, newer []loader.Source) (files []File) {
	texts := map[string][2]string{}
	for side, sources := range [][]loader.Source{older, newer} {
		for _, source := range sources {
			both := texts[source.Path]
			both[side] = Text(source)
			texts[source.Path] = both
		}
	}
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		if changes := diff.Diff(olderName+"/"+path, []byte(texts[path][0]), newerName+"/"+path, []byte(texts[path][1])); changes != nil {
			files = append(files, File{path, string(changes)})
		}
	}
	return files
}

// Text returns a file's text, or a line that stands in for one that has none, such as the photo of a test.
func Text(source loader.Source) string {
	if strings.ContainsRune(source.Text, 0) {
		return fmt.Sprintf("(%d bytes that are not text)\n", len(source.Text))
	}
	return strings.ReplaceAll(source.Text, "\r\n", "\n")
}
