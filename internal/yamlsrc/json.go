package yamlsrc

import (
	"errors"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// JSONValue reads the file as JSON, without positions.
func (f *File) JSONValue() (jsonval.Value, bool) {
	value, err := jsonval.Parse(f.Text)
	if syntax, failed := errors.AsType[*jsonval.SyntaxError](err); failed {
		f.explainJSON(syntax)
	}
	return value, err == nil
}

// JSON reads the file as JSON. It returns nil if it cannot.
func (f *File) JSON(maxNodes int) *Node {
	value, ok := f.JSONValue()
	if !ok {
		return nil
	}
	placer := jsonPlacer{file: f, nodesLeft: maxNodes}
	root := placer.place(value)
	if placer.nodesLeft < 0 {
		f.failTooMany(f.Span(placer.at, placer.at), maxNodes)
		return nil
	}
	return root
}

// jsonPlacer walks a value and the valid text that it came from side by side.
type jsonPlacer struct {
	file      *File
	at        int
	nodesLeft int
}

func (p *jsonPlacer) place(value jsonval.Value) *Node {
	if p.nodesLeft--; p.nodesLeft < 0 {
		return nil
	}
	const between = " \t\n,:"
	text := p.file.Text
	start := skip(text, p.at, between)
	n := &Node{Kind: value.Kind()}
	switch n.Kind {
	case jsonval.String:
		end := closingQuote(text, start)
		n.Value, n.Quote, n.Span, p.at = value.Text(), '"', p.file.Span(start+1, end), end+1
		return n
	case jsonval.Array, jsonval.Object:
		p.at = start + 1
		for _, item := range value.Items() {
			n.Items = append(n.Items, p.place(item))
		}
		for _, member := range value.Members() {
			n.Pairs = append(n.Pairs, Pair{p.place(jsonval.NewString(member.Name)), p.place(member.Value)})
		}
		p.at = skip(text, p.at, between) + 1
	default:
		p.at = skip(text, start, "0123456789+-.Etruefalsn")
		n.Value = text[start:p.at]
	}
	n.Span = p.file.Span(start, p.at)
	return n
}

func (f *File) explainJSON(e *jsonval.SyntaxError) {
	at := min(e.Offset, len(f.Text))
	before, rest := strings.TrimRight(f.Text[:at], " \t\n"), f.Text[at:]
	next := strings.TrimLeft(strings.TrimPrefix(rest, ","), " \t\n")
	message, help := "the file is not usable JSON: "+e.Error(), ""
	switch {
	case strings.TrimSpace(f.Text) == "":
		message, help = "the file is empty", "if it was being saved, save it again"
	case errors.Is(e, jsonval.ErrUnfinished):
		at, help = max(0, len(strings.TrimRight(f.Text, " \t\n"))-1), "look for a missing `}`, `]` or closing quote"
	case errors.Is(e, jsonval.ErrDuplicateName):
		help = "remove one of the two"
	case errors.Is(e, jsonval.ErrTrailing):
		help = "a file holds one value; put several in a list, as in [{…}, {…}]"
	case !errors.Is(e, jsonval.ErrMalformed):
	case startsWithAny(next, "]}") && (strings.HasPrefix(rest, ",") || strings.HasSuffix(before, ",")):
		message, help = "JSON allows no comma after the last item", "remove the comma"
	case startsWithAny(rest, "`"):
		message, help = "this is a Markdown fence, not JSON", "remove the lines of backticks"
	case strings.HasPrefix(rest, "NaN"), strings.HasPrefix(rest, "Infinity"):
		message, help = "JSON has no NaN or Infinity", "write a number, or null"
	case startsWithAny(rest, "/#"):
		message, help = "JSON allows no comments", "remove the comment, or write the file as YAML"
	case startsWithAny(rest, "\n\t"):
		message, help = "JSON allows no line break or tab inside quotes", `add the closing quote if it is missing, or write \n or \t`
	case startsWithAny(rest, `\`):
		message, help = "JSON does not know this backslash escape", `write \\ for a backslash`
	case startsWithAny(rest, `"{[`):
		message, help = "a comma or colon is missing before this", "JSON has a comma between items, and a colon after each name"
	default:
		message, help = "JSON does not allow this here", `names and text go in straight double quotes, as in {"name": "text"}`
	}
	f.Fail(f.Span(at, at+1), message, help)
}

func startsWithAny(s, characters string) bool {
	return s != "" && strings.IndexByte(characters, s[0]) >= 0
}
