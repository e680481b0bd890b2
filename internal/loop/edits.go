package loop

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/edit"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/provider"
)

// TakesEdits reports whether a repair may come as changes to the last answer.
func (p *Pipeline) TakesEdits() bool {
	return !p.RepairWhole && !p.IsText() && edit.Suits(p.OutputShape())
}

// editRoom returns about how many changes take half the bytes of the answer, or 0 if the findings need more.
func editRoom(answer jsonval.Value, findings int) int {
	const bytesPerEdit, bytesPerChange = 100, 60
	size, _ := answer.Measure()
	room := (size/2 - bytesPerEdit) / bytesPerChange
	if room < findings {
		return 0
	}
	// A power of two, so that few schemas are ever made.
	return 1 << max(bits.Len(uint(room))-1, bits.Len(uint(findings-1)))
}

// startsAnEdit is for a reply that was cut off.
var startsAnEdit = lazy.Regexp(`^[^\[{]*(\{\s*"edits"|\[\s*\{\s*"op")`)

// editIn returns the edit that a reply holds, or null.
func editIn(text string) jsonval.Value {
	if strings.Contains(text, `"op"`) || strings.Contains(text, `"edits"`) {
		if sent, _, problem := reply.Read(text, reply.Want{Types: schema.Object | schema.Array}); problem == nil && edit.Is(sent) {
			return sent
		}
	}
	return jsonval.Value{}
}

// readEdit turns an edit into the whole reply that it amounts to, and reads that as any other.
func (c *call) readEdit(sent jsonval.Value, dialect dialect, h *history) reading {
	edited, err := edit.Apply(h.coaching.answer, sent)
	if err != nil {
		r := unread(repairable(engine.FromVerification, engine.CheckEdit, "", fmt.Sprintf("The edit was not made, because %v.", err)))
		r.edited = true
		return r
	}
	r := c.readWhole(&modelReply{Reply: provider.Reply{Text: c.pipeline.format(dialect).write(edited)}, dialect: dialect}, &h.cutOff)
	r.edited = true
	r.unasked = unasked(edit.Places(h.coaching.answer, sent), h.coaching.latest)
	return r
}

// unasked returns the paths that are neither inside nor around that of any advice. Advice that encloses
// more exact advice does not count: a wrong line puts the sum out too, and that excuses no change to another line.
func unasked(paths []string, asked []advice) (places []string) {
	named, around := make(map[string]bool), make(map[string]bool)
	for _, a := range asked {
		named[a.Path] = true
		for _, outer := range enclosing(a.Path)[1:] {
			around[outer] = true
		}
	}
	namedExactly := func(path string) bool { return named[path] && !around[path] }
	for _, path := range paths {
		if !around[path] && !slices.ContainsFunc(enclosing(path), namedExactly) {
			places = append(places, path)
		}
	}
	return places
}

// enclosing returns a JSON Pointer and those of all that holds it.
func enclosing(path string) []string {
	paths := []string{path}
	for path != "" {
		path = path[:strings.LastIndexByte(path, '/')]
		paths = append(paths, path)
	}
	return paths
}

// editing is a model's record with edits. One whose edits keep failing is
// asked for whole answers, and only now and then for an edit again.
type editing struct {
	lock            sync.Mutex
	misses, skipped int
}

func (e *editing) worthAsking() bool {
	const missesAllowed, skipsBetweenTries = 3, 20
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.misses < missesAllowed {
		return true
	}
	e.skipped++
	return e.skipped%skipsBetweenTries == 0
}

func (e *editing) note(helped bool) {
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.misses++; helped {
		e.misses = 0
	}
}

// sideEffects warns of what repairs may have lost on the way to the last
// answer: lists that are shorter, and edits at places that no finding named,
// as when a model miscounts the lines.
func (h *history) sideEffects(shape *schema.Shape) (warnings []string) {
	const most = 5
	if places := distinct(h.coaching.unaskedAfter(h.last.read)); len(places) > 0 {
		more := ""
		if len(places) > most {
			places, more = places[:most], fmt.Sprintf(" and %d more", len(places)-most)
		}
		for i, path := range places {
			places[i] = clip(jsonval.Dotted("/output" + path))
		}
		warnings = append(warnings, fmt.Sprintf("A repair also changed `%s`%s, which no finding named.", strings.Join(places, "`, `"), more))
	}
	var paths []string
	var compare func(path string, before, after jsonval.Value)
	compare = func(path string, before, after jsonval.Value) {
		had, has := len(before.Items()), len(after.Items())
		isList := after.Kind() == jsonval.Array || shape.At(path).Is(schema.Array) // and not a mistake that is now gone
		if has < had && isList && len(paths) < most && !slices.Contains(paths, path) {
			paths = append(paths, path)
			warnings = append(warnings, fmt.Sprintf("A repair shortened `%s` from %d entries to %d.", jsonval.Dotted("/output"+path), had, has))
		}
		for i, item := range before.Items() {
			if has == had && item.Kind() >= jsonval.Array { // otherwise the entries do not pair up
				compare(path+"/"+strconv.Itoa(i), item, after.Items()[i])
			}
		}
		var now map[string]jsonval.Value
		for _, member := range before.Members() {
			if member.Value.Kind() < jsonval.Array {
				continue
			}
			if now == nil {
				now = make(map[string]jsonval.Value)
				for _, other := range after.Members() {
					now[other.Name] = other.Value
				}
			}
			compare(jsonval.Join(path, member.Name), member.Value, now[member.Name])
		}
	}
	for _, answer := range h.coaching.rejected {
		compare("", answer, h.last.read.value)
	}
	return warnings
}
