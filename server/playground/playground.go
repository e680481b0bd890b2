// Package playground is a web page on which to edit, run and test the intents
// of a catalog. It is for one's own machine: whoever reaches it can change the
// files, so it answers only requests from loopback that no other site's page made.
//
// The page is embedded and loads nothing from elsewhere. Its routes, / and
// those below /playground/, are private to it.
package playground

import (
	"net/http"
	"net/netip"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/internal/web"
	"github.com/intentd/intentd/server/playground/internal/folder"
	"github.com/intentd/intentd/store"
)

// Config holds a playground's settings. Every field is optional.
type Config struct {
	// Store is the service's. With it, reviewed answers can be the rows of an evaluation.
	Store *store.Store
	// Service answers the paths that are not the playground's.
	Service http.Handler
}

type playground struct {
	catalog *loader.Catalog
	folder  *folder.Folder
	runs    recentRuns
	running sync.Map // what stops each run, by the key that the page gave it
}

// New returns the playground for a catalog that came from [loader.Open].
func New(catalog *loader.Catalog, config Config) http.Handler {
	p := &playground{catalog: catalog, folder: &folder.Folder{Dir: catalog.Dir()}}
	room := intake.NewRoom(intake.DefaultMaxBodyBytes)
	if service, ok := config.Service.(hidden.Holder[*intake.Room]); ok {
		room = hidden.Get(service)
	}

	page := http.NewServeMux()
	page.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { web.Serve(w, r, "edit/index.html") })
	page.HandleFunc("GET /console/web/{name...}", func(w http.ResponseWriter, r *http.Request) { web.Serve(w, r, r.PathValue("name")) })
	measure := evaluator{catalog, config.Store}
	page.Handle("POST /playground/subject", endpoint(room, measure.subject))
	page.Handle("POST /playground/evaluate", receive(room, measure.run))
	page.Handle("POST /playground/list", endpoint(room, p.list))
	page.Handle("POST /playground/read", endpoint(room, p.read))
	page.Handle("POST /playground/save", endpoint(room, p.save))
	page.Handle("POST /playground/rename", endpoint(room, p.rename))
	page.Handle("POST /playground/delete", endpoint(room, p.delete))
	page.Handle("POST /playground/compare", endpoint(room, compare))
	page.Handle("POST /playground/check", endpoint(room, p.check))
	page.Handle("POST /playground/complete", endpoint(room, p.complete))
	page.Handle("POST /playground/run", receive(room, p.run))
	page.Handle("POST /playground/stop", endpoint(room, p.stop))
	page.Handle("POST /playground/keep", endpoint(room, p.keep))

	return guard.Local(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if peer, err := netip.ParseAddrPort(r.RemoteAddr); err != nil || !peer.Addr().IsLoopback() {
			problem.Write(w, http.StatusForbidden, "The playground answers only the machine that it runs on.")
			return
		}
		if _, pattern := page.Handler(r); pattern == "" && config.Service != nil {
			config.Service.ServeHTTP(w, web.WithEditor(r))
			return
		}
		web.Protect(w)
		page.ServeHTTP(w, r)
	}))
}

// bodyShape is that of a run, the heaviest: it may hold a reply, and its transcript repeats all that was sent.
var bodyShape = intake.Shape{Data: [][]string{{"input"}, {"context"}}, Copies: 24}

// endpoint serves a function from one JSON object to another.
func endpoint[In, Out any](room *intake.Room, serve func(*http.Request, In) (Out, *problem.Problem)) http.HandlerFunc {
	return receive(room, func(w http.ResponseWriter, r *http.Request, in In) {
		out, refusal := serve(r, in)
		if refusal != nil {
			refusal.Write(w)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = jsonv2.MarshalWrite(w, out, jsontext.AllowInvalidUTF8(true)) // fails only if the page has left
	})
}

// receive reads a JSON object for a function that writes its own response.
func receive[In any](room *intake.Room, serve func(http.ResponseWriter, *http.Request, In)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// No other site can send this type without asking first, even from a browser that names no origin.
		if r.Header.Get("Content-Type") != "application/json" {
			problem.Write(w, http.StatusUnsupportedMediaType, "Send JSON, with the header `Content-Type: application/json`.")
			return
		}
		unread := room.Serve(w, r, bodyShape, func(body string) {
			var in In
			if err := jsonv2.Unmarshal([]byte(body), &in, jsonv2.RejectUnknownMembers(true)); err != nil {
				problem.Write(w, http.StatusBadRequest, "The request cannot be read: %v.", err)
			} else {
				serve(w, r, in)
			}
		})
		if unread != nil {
			problem.Write(w, unread.Status, "%s", unread.Detail)
		}
	}
}
