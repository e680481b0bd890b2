package draft

import (
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
)

const blanks = " \t\r\n"

// maxPath keeps the drafts in proportion, as each repeats its path. A value
// with a longer one is sent whole.
const maxPath = 200

// jsonReader sends each part of a JSON answer as soon as it is written. At
// anything that it cannot follow it stops, and leaves the rest to Settle.
type jsonReader struct {
	want Want
	sink Sink

	opening opening
	stopped bool
	pending strings.Builder // the opening, or else the part of the token that is not yet sent
	open    []container
	token   token

	whole  bool
	answer jsonval.Value // what the drafts add up to, once whole
}

// container is a list or object that is not yet closed.
type container struct {
	path    string
	inside  projection.Inside
	isList  bool
	items   []jsonval.Value
	members []jsonval.Member
	name    string // of the member whose value is next
	named   bool
}

// token is the name or value that is being read.
type token struct {
	role  role
	path  string
	place projection.Place
	text  strings.Builder // what was sent of a growing string

	depth             int
	inString, escaped bool
}

type role int

const (
	none role = iota
	name
	growing // a string that is sent as it grows
	held    // any other value, which is sent once it is whole
)

func (r *jsonReader) add(text string) {
	if r.opening == undecided {
		r.pending.WriteString(text)
		if text, r.opening = r.want.open(r.pending.String()); r.opening == undecided && r.pending.Len() <= maxOpening {
			return
		}
		if r.pending.Reset(); r.opening != anAnswer {
			r.opening, r.stopped = somethingElse, true
		}
	}
	for text != "" && !r.stopped {
		if r.token.role == none {
			text = r.between(text)
			continue
		}
		size, ended := r.token.scan(text)
		r.pending.WriteString(text[:size])
		text = text[size:]
		r.take(ended)
	}
}

// between reads what stands between tokens, or starts one. It returns the rest of text.
func (r *jsonReader) between(text string) string {
	var parent *container
	if len(r.open) > 0 {
		parent = &r.open[len(r.open)-1]
	}
	switch c := text[0]; {
	case strings.IndexByte(blanks+",:", c) >= 0:
		return text[1:]
	case c == ']' || c == '}':
		closed := jsonval.NewObject(parent.members...)
		if parent.isList {
			closed = jsonval.NewArray(parent.items...)
		}
		r.open = r.open[:len(r.open)-1]
		r.finish(closed, true)
		return text[1:]
	case parent == nil:
		root, _ := r.want.Projection.Root()
		return r.start(text, "", root)
	case parent.isList:
		return r.start(text, parent.path+"/"+strconv.Itoa(len(parent.items)), parent.inside.At(0, ""))
	case parent.named:
		return r.start(text, jsonval.Join(parent.path, parent.name), parent.inside.At(len(parent.members), parent.name))
	default:
		r.token, r.stopped = token{role: name}, c != '"'
		return text
	}
}

// start begins the value that text starts with.
func (r *jsonReader) start(text, path string, place projection.Place) (rest string) {
	empty := emptyOf(text[0])
	inside, inParts := place.Inside(empty.Kind())
	switch {
	case empty.IsNull() || !inParts || len(path) > maxPath:
		r.token = token{role: held, path: path, place: place}
		return text
	case empty.Kind() == jsonval.String:
		r.token = token{role: growing, path: path, inString: true}
	default:
		r.open = append(r.open, container{path: path, inside: inside, isList: empty.Kind() == jsonval.Array})
		r.sink.Set(path, empty)
	}
	return text[1:]
}

// emptyOf returns null for a value that has no parts.
func emptyOf(first byte) jsonval.Value {
	switch first {
	case '"':
		return jsonval.NewString("")
	case '[':
		return jsonval.NewArray()
	case '{':
		return jsonval.NewObject()
	}
	return jsonval.Value{}
}

// scan returns how much of text belongs to the token, and whether it ends there.
func (t *token) scan(text string) (size int, ended bool) {
	for i := range len(text) {
		switch c := text[i]; {
		case t.escaped:
			t.escaped = false
		case c == '"':
			if t.inString = !t.inString; !t.inString && t.depth == 0 {
				return i + 1, true
			}
		case t.inString:
			t.escaped = c == '\\'
		case t.depth == 0 && strings.IndexByte(blanks+",]}", c) >= 0:
			return i, true
		case c == '[' || c == '{':
			t.depth++
		case c == ']' || c == '}':
			if t.depth--; t.depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(text), false
}

// take sends what can be sent of the token.
func (r *jsonReader) take(ended bool) {
	t := &r.token
	if t.role == growing {
		r.grow(ended)
		return
	}
	if !ended {
		return
	}
	value, err := jsonval.Parse(r.pending.String())
	r.pending.Reset()
	switch {
	case err != nil:
		r.stopped = true
	case t.role == name:
		parent := &r.open[len(r.open)-1]
		parent.name, parent.named, t.role = value.Text(), true, none
	default:
		value, present := t.place.Undo(value)
		if present {
			r.sink.Set(t.path, value)
		}
		r.finish(value, present)
	}
}

// rawControls are mended as package reply mends them.
var rawControls = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)

func (r *jsonReader) grow(ended bool) {
	t, source := &r.token, r.pending.String()
	size := len(source) - 1 // less the closing quote
	if !ended {
		size = wholeEscapes(source)
	}
	r.pending.Reset()
	r.pending.WriteString(source[size:])
	more, err := jsonval.Parse(`"` + rawControls.Replace(source[:size]) + `"`)
	if r.stopped = err != nil; r.stopped {
		return
	}
	if t.text.WriteString(more.Text()); more.Text() != "" {
		r.sink.Append(t.path, more.Text())
	}
	if ended {
		if t.text.Len() == 0 {
			r.sink.Set(t.path, more)
		}
		r.pending.Reset()
		r.finish(jsonval.NewString(t.text.String()), true)
	}
}

// wholeEscapes returns the size of a string's source less an escape, or pair of them, that is not yet whole.
func wholeEscapes(source string) int {
	for i := 0; i < len(source); {
		size := 1
		switch rest := source[i:]; {
		case rest[0] != '\\':
		case !strings.HasPrefix(rest, `\u`):
			size = 2
		case len(rest) >= 4 && rest[2]|0x20 == 'd' && strings.IndexByte("89abAB", rest[3]) >= 0:
			size = 12
		default:
			size = 6
		}
		if i+size > len(source) {
			return i
		}
		i += size
	}
	return len(source)
}

// finish puts a value that has been sent in its place.
func (r *jsonReader) finish(value jsonval.Value, present bool) {
	if r.token.role = none; len(r.open) == 0 {
		r.answer, r.whole, r.stopped = value, true, true
		return
	}
	parent := &r.open[len(r.open)-1]
	if parent.named = false; parent.isList {
		parent.items = append(parent.items, value)
	} else if present {
		parent.members = append(parent.members, jsonval.Member{Name: parent.name, Value: value})
	}
}
