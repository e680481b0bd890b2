package playground

import (
	"net/http"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/playground/internal/assist"
	"github.com/intentd/intentd/server/playground/internal/folder"
)

// completeRequest has the buffer in two parts: Text ends at the caret.
type completeRequest struct {
	edits
	After string `json:"after"`
}

func (p *playground) complete(_ *http.Request, in completeRequest) (assist.Choices, *problem.Problem) {
	kind, intent := folder.KindOf(in.Path), in.Path
	if err := folder.CheckPath(in.Path); err != nil || kind == folder.Table || kind == folder.Copy {
		return assist.Choices{}, fileProblem(in.Path, err)
	}
	// The expressions of a shared file take their types from an intent that includes it.
	if users := p.usersOf(in.Path); kind == folder.Shared && len(users) > 0 {
		intent = users[0].File
	}
	file := assist.File{Path: in.Path, Intents: p.catalog.Names, Probe: func(text string) (probe celrules.Probe) {
		texts := in.texts()
		texts[in.Path] = text
		hidden.Get(p.catalog)(intent, texts, &probe)
		return probe
	}}
	return file.Complete(in.Text, in.After), nil
}
