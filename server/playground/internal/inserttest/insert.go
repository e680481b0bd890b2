// Package inserttest adds a test to the text of an intent file. It splices
// text rather than write the file anew, so comments and layout stay as they are.
package inserttest

import (
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	errUnreadable = errors.New("the file is not valid YAML. Fix the problems listed under the editor first")
	errLayout     = errors.New("`tests` is not written as a plain list, so the test has no sure place in it. Write each test as an item that starts with `- `")
)

// Into returns source with a test added to its `tests`, and the line on which
// the test starts. The item is a YAML list of one, indented by two spaces.
func Into(source, item string) (edited string, line int, err error) {
	source = strings.TrimSuffix(source, "\n") + "\n"
	var document, added yaml.Node
	if yaml.Unmarshal([]byte(source), &document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return "", 0, errUnreadable
	}
	if err := yaml.Unmarshal([]byte(item), &added); err != nil {
		return "", 0, err
	}
	f := file{lines: slices.Collect(strings.Lines(source)), root: document.Content[0]}
	test := added.Content[0].Content[0]
	for _, s := range f.splices(item, test) {
		edited = source[:s.from] + s.lead + s.test + source[s.to:]
		if addsOnly(f.root, edited, test) {
			return edited, strings.Count(source[:s.from]+s.lead, "\n") + 1, nil
		}
	}
	return "", 0, errLayout
}

// splice puts lead and test in place of a range of bytes.
type splice struct {
	from, to   int
	lead, test string
}

type file struct {
	lines []string
	root  *yaml.Node
}

// splices returns the edits worth trying, the tidiest first.
func (f file) splices(item string, test *yaml.Node) []splice {
	margin := f.root.Column - 1
	key, tests, next := f.findTests()
	switch {
	case key == nil && f.root.Style&yaml.FlowStyle != 0:
		return f.afterBracket(f.root, "{", "\n  \"tests\": [\n    ", asJSON(test)+"\n  ],")
	case key == nil:
		end := f.offset(next, 0)
		heading := strings.Repeat(" ", margin) + "tests:\n"
		return []splice{{end, end, "\n" + heading, indent(item, margin+2)}, {end, end, heading, indent(item, margin+2)}}
	case len(tests.Content) == 0 && tests.Line == key.Line && f.root.Style&yaml.FlowStyle == 0:
		return f.replaceEmpty(key, indent(item, margin+2))
	case len(tests.Content) == 0:
		return f.afterBracket(tests, "[", "\n    ", asJSON(test)+"\n  ")
	case tests.Style&yaml.FlowStyle != 0:
		return f.afterBracket(tests, "[", "\n    ", asJSON(test)+",")
	default:
		return f.afterLastItem(key.Line, next, item)
	}
}

// findTests also returns the index of the line where the next key starts or the document ends.
func (f file) findTests() (key, tests *yaml.Node, next int) {
	for pair := range slices.Chunk(f.root.Content, 2) {
		if key != nil {
			return key, tests, min(pair[0].Line-1, len(f.lines))
		}
		if pair[0].Value == "tests" {
			key, tests = pair[0], pair[1]
		}
	}
	for next = f.root.Line; next < len(f.lines); next++ {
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
	tidy, end := f.offset(last, 0), f.offset(next, 0)
	return []splice{{tidy, tidy, "\n", indent(item, margin)}, {end, end, "", indent(item, margin)}}
}

// replaceEmpty drops a `[]` or `null` from the key's line, and keeps its comment.
func (f file) replaceEmpty(key *yaml.Node, item string) []splice {
	from, to := f.offset(key.Line-1, 0), f.offset(key.Line, 0)
	name, rest, _ := strings.Cut(strings.Join(f.lines[min(key.Line-1, len(f.lines)):min(key.Line, len(f.lines))], ""), ":")
	lead := name + ":\n"
	if _, comment, ok := strings.Cut(rest, "#"); ok {
		lead = name + ": #" + comment
	}
	return []splice{{from, to, lead, item}}
}

// afterBracket inserts at the start of a node in brackets, the one place that its position tells.
func (f file) afterBracket(node *yaml.Node, bracket, lead, test string) []splice {
	start := f.offset(node.Line-1, node.Column-1)
	at := start + strings.Index(strings.Join(f.lines, "")[start:], bracket) + 1
	return []splice{{at, at, lead, test}}
}

// offset returns the position in bytes of a line and character, both from 0.
func (f file) offset(line, column int) (at int) {
	for _, before := range f.lines[:min(line, len(f.lines))] {
		at += len(before)
	}
	if line < len(f.lines) {
		characters := []rune(f.lines[line])
		at += len(string(characters[:min(column, len(characters))]))
	}
	return at
}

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
