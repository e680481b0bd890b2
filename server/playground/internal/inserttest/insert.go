// Package inserttest adds a test to the text of an intent file. It splices
// text rather than write the file anew, so comments and layout stay as they are.
package inserttest

import (
	"errors"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/yamlsrc"
)

var (
	errUnreadable = errors.New("the file is not valid YAML. Fix the problems listed under the editor first")
	errLayout     = errors.New("`tests` is not written as a plain list, so the test has no sure place in it. Write each test as an item that starts with `- `")
)

// Into returns source with a test added to its `tests`, and the line on which
// the test starts. The item is a YAML list of one, indented by two spaces.
func Into(source, item string) (edited string, line int, err error) {
	source = strings.TrimSuffix(source, "\n") + "\n"
	root, added := read(source), read(item)
	if root == nil || added == nil || root.Kind != jsonval.Object {
		return "", 0, errUnreadable
	}
	f, test := file{text: source, lines: slices.Collect(strings.Lines(source)), root: root}, added.Items[0]
	for _, s := range f.splices(item, test) {
		edited = source[:s.from] + s.lead + s.test + source[s.to:]
		if addsOnly(root, edited, test) {
			return edited, strings.Count(source[:s.from]+s.lead, "\n") + 1, nil
		}
	}
	return "", 0, errLayout
}

// WithInputFile returns an item that names a file in place of its `input`.
func WithInputFile(item, name string) string {
	pairs := read(item).Items[0].Pairs
	i := slices.IndexFunc(pairs, func(pair yamlsrc.Pair) bool { return pair.Key.Value == "input" })
	// The input is never the last key: what the test expects follows it.
	return item[:pairs[i].Key.Span.Start] + "input_file: " + jsonval.NewString(name).String() + "\n    " + item[pairs[i+1].Key.Span.Start:]
}

// splice puts lead and test in place of a range of bytes.
type splice struct {
	from, to   int
	lead, test string
}

type file struct {
	text  string
	lines []string
	root  *yamlsrc.Node
}

// splices returns the edits worth trying, the tidiest first.
func (f file) splices(item string, test *yamlsrc.Node) []splice {
	margin := indentOf(f.lines[f.lineOf(f.root)])
	key, tests, next := f.findTests()
	switch {
	case key == nil && f.root.Flow:
		return f.afterBracket(f.root, "{", "\n  \"tests\": [\n    ", asJSON(test)+"\n  ],")
	case key == nil:
		end := f.offset(next)
		heading := strings.Repeat(" ", margin) + "tests:\n"
		return []splice{{end, end, "\n" + heading, indent(item, margin+2)}, {end, end, heading, indent(item, margin+2)}}
	case len(tests.Items) == 0 && (tests.IsBlank() || f.lineOf(tests) == f.lineOf(key)) && !f.root.Flow:
		return f.replaceEmpty(key, indent(item, margin+2))
	case len(tests.Items) == 0:
		return f.afterBracket(tests, "[", "\n    ", asJSON(test)+"\n  ")
	case tests.Flow:
		return f.afterBracket(tests, "[", "\n    ", asJSON(test)+",")
	default:
		return f.afterLastItem(f.lineOf(key)+1, next, item)
	}
}

// findTests also returns the index of the line where the next key starts or the document ends.
func (f file) findTests() (key, tests *yamlsrc.Node, next int) {
	for _, pair := range f.root.Pairs {
		if key != nil {
			return key, tests, f.lineOf(pair.Key)
		}
		if pair.Key.Value == "tests" {
			key, tests = pair.Key, pair.Value
		}
	}
	for next = f.lineOf(f.root) + 1; next < len(f.lines); next++ {
		if strings.HasPrefix(f.lines[next], "...") || strings.HasPrefix(f.lines[next], "---") {
			break
		}
	}
	return key, tests, min(next, len(f.lines))
}

// afterLastItem appends to the block list that lies within lines[first:next].
func (f file) afterLastItem(first, next int, item string) []splice {
	lines := f.lines[min(first, next):next]
	dash := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "-") })
	if dash < 0 {
		return nil
	}
	margin := indentOf(lines[dash])
	// Blank lines and outer comments at the end lead up to whatever follows.
	last := next
	for line := f.lines[last-1]; isBlank(line) || indentOf(line) <= margin && line[indentOf(line)] == '#'; line = f.lines[last-1] {
		last--
	}
	tidy, end := f.offset(last), f.offset(next)
	return []splice{{tidy, tidy, "\n", indent(item, margin)}, {end, end, "", indent(item, margin)}}
}

// replaceEmpty drops a `[]` or `null` from the key's line, and keeps its comment.
func (f file) replaceEmpty(key *yamlsrc.Node, item string) []splice {
	from, to := f.offset(f.lineOf(key)), f.offset(f.lineOf(key)+1)
	name, rest, _ := strings.Cut(f.text[from:to], ":")
	lead := name + ":\n"
	if _, comment, ok := strings.Cut(rest, "#"); ok {
		lead = name + ": #" + comment
	}
	return []splice{{from, to, lead, item}}
}

// afterBracket inserts at the start of a node in brackets, the one place that its position tells.
func (f file) afterBracket(node *yamlsrc.Node, bracket, lead, test string) []splice {
	at := node.Span.Start + strings.Index(f.text[node.Span.Start:], bracket) + 1
	return []splice{{at, at, lead, test}}
}

// lineOf returns the index of the line on which a node starts.
func (f file) lineOf(node *yamlsrc.Node) int {
	return min(strings.Count(f.text[:min(node.Span.Start, len(f.text))], "\n"), len(f.lines)-1)
}

// offset returns the position in bytes of the line with that index.
func (f file) offset(line int) int { return len(strings.Join(f.lines[:line], "")) }

// indent moves an item from two spaces to that many.
func indent(item string, spaces int) string {
	var b strings.Builder
	for line := range strings.Lines(item) {
		if line != "\n" {
			line = strings.Repeat(" ", spaces) + strings.TrimPrefix(line, "  ")
		}
		b.WriteString(line)
	}
	return b.String()
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
