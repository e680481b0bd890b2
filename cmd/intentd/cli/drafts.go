package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
)

type callResult = engine.Result[json.RawMessage]

// streaming makes a call, and if stream is set prints its drafts meanwhile.
func (a *app) streaming(stream bool, options []engine.Option, call func(...engine.Option) callResult) callResult {
	if !stream {
		return call(options...)
	}
	printer := &draftPrinter{w: a.stderr, style: styleFor(a.stderr)}
	result := call(append(options, engine.Watch(printer.print))...)
	printer.end("")
	return result
}

// draftPrinter gives each field of a draft a line, and lets text grow in place.
type draftPrinter struct {
	w     io.Writer
	style style

	begun bool
	line  *string // the path of the line being written
}

func (p *draftPrinter) print(event engine.Event) {
	if event.Kind == engine.EventReset {
		p.end(p.style.caution("Withdrawn") + "\n")
	}
	if event.Kind != engine.EventDraft {
		return
	}
	if !p.begun {
		p.begun = true
		fmt.Fprint(p.w, p.style.strong(fmt.Sprint("Draft ", event.Attempt)), p.style.faint(" (unchecked)"))
	}
	if event.Value == nil {
		p.write(event.Path, event.Text)
	} else if value, err := jsonval.Parse(string(event.Value)); err == nil {
		p.writeLeaves(event.Path, value)
	}
}

func (p *draftPrinter) writeLeaves(path string, value jsonval.Value) {
	for i, item := range value.Items() {
		p.writeLeaves(fmt.Sprint(path, "/", i), item)
	}
	for _, member := range value.Members() {
		p.writeLeaves(jsonval.Join(path, member.Name), member.Value)
	}
	if value.Kind() == jsonval.String {
		p.write(path, value.Text())
	} else if value.Kind() < jsonval.Array {
		p.write(path, value.String())
	}
}

func (p *draftPrinter) write(path, text string) {
	indent, label := "\n  ", ""
	if path != "" {
		indent, label = "\n    ", p.style.faint(printable(jsonval.Dotted(path))+":")+" "
	}
	if p.line == nil || *p.line != path {
		p.line = &path
		fmt.Fprint(p.w, "\n  ", label)
	}
	// A piece may end between the two characters of a Windows line break.
	fmt.Fprint(p.w, strings.ReplaceAll(printable(strings.TrimSuffix(text, "\r")), "\n", indent))
}

func (p *draftPrinter) end(note string) {
	if p.begun {
		fmt.Fprint(p.w, "\n", note, "\n")
	}
	p.begun, p.line = false, nil
}
