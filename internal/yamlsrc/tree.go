package yamlsrc

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// anchored is a finished value that aliases can refer to.
type anchored struct {
	node *Node
	size size
}

// builder turns the library's nodes into ours, each once and in file order.
type builder struct {
	*File
	cursor   cursor // over the text that was parsed, in which slips are masked
	masked   map[int]bool
	maxNodes int
	anchors  map[*yaml.Node]anchored
	total    size
	end      int  // of the last thing placed
	stopped  bool // by a problem that makes the rest meaningless
}

func (b *builder) build(y *yaml.Node, depth int) *Node {
	start := b.cursor.seek(mark{y.Line - 1, y.Column - 1})
	if y.Kind == yaml.AliasNode {
		return b.alias(y, start, depth)
	}
	n := &Node{}
	n.Span = b.Span(start, start)
	before := b.total
	b.total.depth = depth
	if b.grow(size{nodes: 1, bytes: len(y.Value)}, depth, n.Span) {
		content, tag := b.properties(y, start)
		if y.Kind == yaml.ScalarNode {
			b.scalar(n, y, content)
		} else {
			b.collection(n, y, content, depth+1)
		}
		b.applyTag(n, tag)
	}
	if y.Anchor != "" {
		b.anchors[y] = anchored{n, size{b.total.nodes - before.nodes, b.total.bytes - before.bytes, b.total.depth - depth}}
	}
	b.total.depth = max(b.total.depth, before.depth)
	return n
}

func (b *builder) alias(y *yaml.Node, start, depth int) *Node {
	b.end = start + len("*") + len(y.Value)
	at := b.Span(start, b.end)
	target, finished := b.anchors[y.Alias]
	if !finished && !b.stopped {
		b.Fail(at, Code("*"+y.Value)+" is inside the value that it stands for", "for a schema that contains itself, use `$ref`")
	}
	if !finished || !b.grow(target.size, depth, at) {
		return &Node{Text: diag.Text{Span: at}, Faulty: true}
	}
	return target.node
}

// properties steps over a node's anchor and tag. The tag is taken from the
// source because the library drops a bare `!` without a trace.
func (b *builder) properties(y *yaml.Node, at int) (content int, tag diag.Span) {
	text := b.cursor.text
	limit := len(text)
	if len(y.Content) > 0 { // what stands at the first key is the key's own
		ahead := b.cursor
		limit = ahead.seek(mark{y.Content[0].Line - 1, y.Content[0].Column - 1})
	}
	for anchor := y.Anchor; at < limit; at = nextToken(text, b.end) {
		switch {
		case text[at] == '&' && anchor != "":
			b.end, anchor = min(at+len("&")+len(anchor), len(text)), ""
		case text[at] == '!' && tag.File == nil:
			b.end = wordEnd(text, at)
			tag = b.Span(at, b.end)
		default:
			return at, tag
		}
	}
	return at, tag
}

func (b *builder) scalar(n *Node, y *yaml.Node, start int) {
	text := b.cursor.text
	n.Kind, n.Value = jsonval.String, y.Value
	var end int
	switch {
	case y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && start < len(text):
		n.Quote, end = text[start], closingQuote(text, start)
		start++
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		start, end = extent(text, diag.LineEnd(text, start), y.Value)
	case y.Value == "":
		n.Plain, start, end = true, n.Span.Start, n.Span.Start
	default:
		n.Plain = true
		start, end = extent(text, start, y.Value)
	}
	n.Span, n.Faulty, b.end = b.Span(start, end), b.masked[start], end
	if n.Quote != 0 {
		b.end = min(end+1, len(text))
	}
	// Sharing the file's text saves memory, and brings back what was masked.
	if text[start:end] == n.Value || n.Faulty {
		n.Value = n.Source()
	}
	if n.Plain {
		n.Kind = n.plainKind()
	}
}

func (b *builder) collection(n *Node, y *yaml.Node, start, depth int) {
	text := b.cursor.text
	n.Flow = y.Style&yaml.FlowStyle != 0
	// An entry of a list in brackets, as in [a: b], is a map with no brackets of its own.
	bracketed := n.Flow && startsWithAny(text[start:], "[{")
	b.end = start
	if bracketed {
		b.end++
	}
	switch {
	case y.Kind == yaml.SequenceNode:
		n.Kind, n.Items = jsonval.Array, make([]*Node, len(y.Content))
		for i, item := range y.Content {
			n.Items[i] = b.build(item, depth)
		}
	case bracketed && strings.HasPrefix(text[start:], "{{"):
		b.doubleBraces(n, start)
		return
	default:
		b.entries(n, y.Content, depth)
	}
	if bracketed {
		b.end = min(nextToken(text, skip(text, nextToken(text, b.end), ",:"))+1, len(text))
	}
	n.Span = b.Span(start, max(start, b.end))
	if n.Flow {
		b.rejoinItems(n)
	}
}

func (b *builder) entries(n *Node, content []*yaml.Node, depth int) {
	n.Kind, n.Pairs = jsonval.Object, make([]Pair, 0, len(content)/2)
	seen, repeated := map[string]*Node{}, false
	for entry := range slices.Chunk(content, 2) {
		key := b.build(entry[0], depth)
		hasColon := startsWithAny(b.cursor.text[nextToken(b.cursor.text, b.end):], ":")
		keyEnd := b.end
		value := b.build(entry[1], depth)
		switch first := seen[key.Value]; {
		case b.stopped:
			return
		case key.Plain && strings.HasPrefix(key.Value, hardSpace):
			b.failHardSpace(lineAt(b.Text, key.Span.Start).content)
			b.stopped = true
		case !key.IsScalar():
			b.Fail(key.Span, "a key must be a name, not a list or a group of keys", "if this is text, put it in single quotes")
			n.Faulty = true
		case !n.Flow && key.Plain && value.Plain && strings.HasSuffix(value.Value, "}") && !strings.Contains(key.Value, "}") && keyBeforeBracket().MatchString(key.Value):
			n.Pairs = append(n.Pairs, b.colonBeforeBracket(key, value))
		case n.Flow && !hasColon && value.IsBlank():
			b.end = keyEnd
			b.keyWithoutColon(n, key)
		case first != nil:
			if isItem := strings.HasSuffix(b.Text[:n.Span.Start], "- "); !isItem {
				b.FailRepeat(first.Span, key.Span, Code(key.Value)+" is written twice", "keep one, or join the two")
			} else if !repeated { // one missing dash repeats every key
				b.FailRepeat(first.Span, key.Span, Code(key.Value)+" is written twice", "keep one; or, if a new item starts here, put `- ` in front of it")
			}
			repeated = true
		default:
			seen[key.Value] = key
			n.Pairs = append(n.Pairs, Pair{key, value})
		}
	}
	if key := seen["<<"]; key != nil && key.Plain {
		b.merge(n)
	}
}

// merge replaces `<<` by the entries that it brings. A map's own keys win, then earlier merges.
func (b *builder) merge(n *Node) {
	at := slices.IndexFunc(n.Pairs, func(p Pair) bool { return p.Key.Value == "<<" })
	taken := map[string]bool{}
	for _, pair := range n.Pairs {
		taken[pair.Key.Value] = true
	}
	sources := []*Node{n.Pairs[at].Value}
	if sources[0].Kind == jsonval.Array {
		sources = sources[0].Items
	}
	var merged []Pair
	for _, source := range sources {
		if source.Kind != jsonval.Object && !source.Faulty {
			b.Fail(n.Pairs[at].Key.Span, "`<<` can only bring in a group of keys", "mark such a group with `&name`, then write `<<: *name`")
		}
		for _, pair := range source.Pairs {
			if !taken[pair.Key.Value] {
				taken[pair.Key.Value] = true
				merged = append(merged, pair)
			}
		}
	}
	n.Pairs = slices.Replace(n.Pairs, at, at+1, merged...)
}
