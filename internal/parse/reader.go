package parse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/yamlsrc"
)

type node = yamlsrc.Node

// reader reads the parts of one file. Each method reports what is wrong with
// its part and returns as much as it can, which may be the zero value.
type reader struct {
	*yamlsrc.File
	json bool
	root *node // of an intent or included file
}

// entry is a value and what it is written under.
type entry struct {
	*node
	name   string    // of its key, or of its list's key; "" for the whole file
	key    diag.Span // where that name is, or else the value
	isItem bool
}

func whole(root *node) entry { return entry{node: root, key: root.Span} }

func entryOf(pair yamlsrc.Pair) entry {
	return entry{node: pair.Value, name: pair.Key.Value, key: pair.Key.Span}
}

func (e entry) item(n *node) entry { return entry{node: n, name: e.name, key: n.Span, isItem: true} }

func (e entry) keyText() intentfile.Text { return intentfile.Text{Value: e.name, Span: e.key} }

// subject is what a message calls the entry.
func (e entry) subject() string {
	switch {
	case e.isItem:
		return "an item of " + code(e.name)
	case e.name == "":
		return "the file"
	default:
		return code(e.name)
	}
}

func code(text string) string { return yamlsrc.Code(text) }

// oneLine reports whether the value is written on a single line.
func (e entry) oneLine() bool { return !strings.Contains(e.Source(), "\n") }

func (r *reader) mismatch(e entry, want, help string) {
	found := code(e.Value)
	switch {
	case e.Faulty:
		return
	case e.Kind == jsonval.Null:
		r.failEmpty(e)
		return
	case e.name == "" && secretInLine().MatchString(e.Value):
		r.failSecret(e.Span, "this looks like a secret, and does not belong in a file")
		return
	case e.Kind == jsonval.Array:
		found = "a list"
	case e.Kind == jsonval.Object:
		found = "a group of keys"
	case e.Quote != 0:
		found = "the quoted text " + found
	}
	r.Fail(e.Span, fmt.Sprintf("%s must be %s, not %s", e.subject(), want, found), help)
}

// failEmpty refuses a key with nothing after it, which is how a file that was cut short ends.
func (r *reader) failEmpty(e entry) {
	switch {
	case e.Faulty, r.RefuseCut(e.node):
	case e.name == "":
		r.Fail(e.Span, "the file is empty", "if it was being saved, save it again")
	case e.isItem:
		r.Fail(r.Span(max(0, e.Span.Start-1), e.Span.End), e.subject()+" is empty", "fill it in, or remove it")
	default:
		r.Fail(e.key, e.subject()+" has no value", "write its value after the colon or indented below it, or remove the key")
	}
}

// word reads a name or other short text, which a comment may follow.
func (r *reader) word(e entry) intentfile.Text {
	r.RefuseCurlyQuotes(e.node)
	return r.anyText(e)
}

func (r *reader) anyText(e entry) intentfile.Text {
	switch {
	case e.IsScalar() && (e.Kind == jsonval.Null || strings.TrimSpace(e.Value) == ""):
		r.failEmpty(e)
	case e.IsScalar():
		return e.Text
	case e.Faulty:
	case e.Flow && e.oneLine():
		r.Fail(e.Span, fmt.Sprintf("%s must be text, but YAML reads the brackets as a list or a group of keys", e.subject()), yamlsrc.HowToQuote(e.Source()))
	case e.isItem && e.Kind == jsonval.Object && e.oneLine() && !r.json:
		r.Fail(e.Span, fmt.Sprintf("%s must be text, but YAML reads `: ` as the end of a key", e.subject()), yamlsrc.HowToQuote(e.Source()))
	default:
		r.mismatch(e, "text", fmt.Sprintf("for text of several lines write `%s: |`, with the lines indented below it", e.name))
	}
	return intentfile.Text{}
}

// text reads free text: a template, an expression or a description.
func (r *reader) text(e entry) intentfile.Text {
	r.RefuseCut(e.node)
	if at := strings.IndexByte(e.Value, '\b'); at >= 0 && !r.json {
		r.Fail(e.Range(at, at+1), "inside double quotes `\\b` is a backspace, not the edge of a word", yamlsrc.HowToQuote(e.Source()))
	}
	return r.anyText(e)
}

// list reads a list, whose items look like the sample.
func (r *reader) list(e entry, sample string) []entry {
	if e.Kind != jsonval.Array {
		r.mismatch(e, "a list", "start each item with `- `, as in "+code("- "+sample))
	}
	items := make([]entry, len(e.Items))
	for i, n := range e.Items {
		items[i] = e.item(n)
	}
	return items
}

// several reads a list of texts, or one that stands alone. The result is not nil.
func (r *reader) several(e entry, read func(entry) intentfile.Text) []intentfile.Text {
	items := []entry{e}
	if !e.IsScalar() {
		items = r.list(e, "text")
	}
	texts := make([]intentfile.Text, 0, len(items))
	for _, item := range items {
		if text := read(item); text.Value != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// named reads a map whose keys are the author's own, and look like the sample.
func (r *reader) named(e entry, sample string) []entry {
	if e.Kind != jsonval.Object {
		r.mismatch(e, "names with a value for each", "write one per line with no `- ` in front, as in "+code(sample))
	}
	entries := make([]entry, len(e.Pairs))
	for i, pair := range e.Pairs {
		entries[i] = entryOf(pair)
	}
	return entries
}

// choice reads one of a few words.
func choice[T ~string](r *reader, e entry, choices []string) T {
	if e.Kind == jsonval.String && slices.Contains(choices, e.Value) {
		return T(e.Value)
	}
	help := ""
	if closest := diag.Closest(e.Value, choices); closest != "" {
		help = didYouMean(closest)
	}
	r.mismatch(e, either(choices), help)
	return ""
}

func didYouMean(word string) string { return "did you mean " + code(word) + "?" }

// either spells choices as "`a`, `b` or `c`".
func either(choices []string) string {
	last := len(choices) - 1
	return "`" + strings.Join(choices[:last], "`, `") + "` or `" + choices[last] + "`"
}

// names finds names that are used twice.
type names map[string]diag.Span

func (seen names) claim(r *reader, name intentfile.Text, what string) {
	if first, taken := seen[name.Value]; taken {
		r.FailRepeat(first, name.Span, fmt.Sprintf("two %s are named %s", what, code(name.Value)), "give each its own name")
	} else if name.Value != "" {
		seen[name.Value] = name.Span
	}
}

func values(texts []intentfile.Text) []string {
	strs := make([]string, len(texts))
	for i, text := range texts {
		strs[i] = text.Value
	}
	return strs
}
