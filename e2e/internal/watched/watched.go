// Package watched checks streaming against a real model server.
package watched

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

type pieces []string

func (p *pieces) Append(text string) { *p = append(*p, text) }
func (p *pieces) Restart()           { *p = nil }

// Check needs a model named noise that is held to a schema.
func Check(t *testing.T, p provider.Provider) {
	t.Run("the reply is the same", func(t *testing.T) { SameReply(t, p) })
	t.Run("the drafts add up", func(t *testing.T) { draftsAddUp(t, p) })
}

// SameReply compares watched replies with unwatched ones, with room to finish and without.
func SameReply(t *testing.T, p provider.Provider) {
	for _, limit := range []int{200, 12} {
		req := &provider.Request{
			Model: "noise", Messages: []provider.Message{{Role: provider.User, Text: "Well?"}}, MaxOutputTokens: limit,
			Schema: json.RawMessage(`{"const":"Grüße from Köln, and more"}`), Params: spec.Params{Temperature: new(0.0)},
		}
		whole, err := p.Complete(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		var seen pieces
		req.Watcher = &seen
		streamed, err := p.Complete(t.Context(), req)
		streamed.Usage.CachedTokens = whole.Usage.CachedTokens // the first request has filled the cache
		if err != nil || !reflect.DeepEqual(streamed, whole) || len(seen) < 2 || strings.Join(seen, "") != whole.Text {
			t.Errorf("got %+v and the error %v in the pieces %q\nwant %+v", streamed, err, seen, whole)
		}
	}
}

const note = `
prompt: Write a note on this. ${input}
stream: true
output: {fields: {text: {type: string, pattern: '^[a-z]{20}$'}}}
limits: {output_tokens: 200, time: 5m}
`

func draftsAddUp(t *testing.T, p provider.Provider) {
	catalog, err := loader.OpenFS(fstest.MapFS{"note.yaml": {Data: []byte(note)}}, loader.WithProvider("real", p), loader.WithModels("real/noise"))
	if err != nil {
		t.Fatal(err)
	}
	defer catalog.Close()
	var seen pieces
	r := catalog.Run(t.Context(), "note", "tea", engine.Watch(func(event engine.Event) {
		if event.Kind == engine.EventReset {
			seen.Restart()
		} else if event.Path == "/text" {
			seen.Append(event.Text)
		}
	}))
	if string(r.Value) != `{"text":"`+strings.Join(seen, "")+`"}` || len(seen) < 2 {
		t.Errorf("got %s%s after the drafts %q", r.Value, r.FailureSummary, seen)
	}
}
