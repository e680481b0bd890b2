// Package web holds the console's pages, which run in the browser as they are written.
package web

import (
	"context"
	"embed"
	"io/fs"
	"net/http"
	"path"

	"github.com/intentd/intentd/server/internal/problem"
)

//go:embed static
var static embed.FS

// contentPolicy allows a page its own files only, and no way to turn text into
// markup. Blobs are the pictures and PDFs of a held call.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; frame-src blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Protect sets the headers that go with everything that a page loads.
func Protect(w http.ResponseWriter) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

// Serve answers with one of the files.
func Serve(w http.ResponseWriter, r *http.Request, name string) {
	Protect(w)
	file := path.Join("static", name)
	if info, err := fs.Stat(static, file); err != nil || info.IsDir() {
		problem.Write(w, http.StatusNotFound, "The console has no such file. Reload the page.")
		return
	}
	http.ServeFileFS(w, r, static, file)
}

type editorKey struct{}

// WithEditor marks a request as one that came through the playground, whose pages the console then offers too.
func WithEditor(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), editorKey{}, true))
}

// HasEditor reports whether a request has the mark of [WithEditor].
func HasEditor(r *http.Request) bool { return r.Context().Value(editorKey{}) != nil }
