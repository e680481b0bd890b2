package yamlsrc

import (
	"strings"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// This file is about valid YAML that does not say what its author meant.

const (
	hardSpace = "\u00a0"

	tagMessage    = "YAML takes a leading `!` for a tag and drops it"
	bracesMessage = "`{{ }}` does not insert a value here"
	useBlock      = "put `|` after the key, and the text on indented lines below it"
)

// HowToQuote is the help for text that YAML misreads without quotes.
func HowToQuote(text string) string {
	const longestShown = 100
	if utf8.RuneCountInString(text) > longestShown || strings.Contains(text, "\n") {
		return useBlock
	}
	if strings.Contains(text, "'") && !strings.ContainsAny(text, `"\`) {
		return `put it in double quotes: "` + text + `"`
	}
	return "put it in single quotes: '" + strings.ReplaceAll(text, "'", "''") + "'"
}

// refuse reports a misread value, and makes n the text that was meant so that checking can go on.
func (f *File) refuse(n *Node, meant, at diag.Span, message string) {
	n.mean(meant)
	f.Fail(at, message, HowToQuote(n.Value))
}

func (n *Node) mean(meant diag.Span) {
	*n = Node{Text: diag.Text{Value: meant.File.Text[meant.Start:meant.End], Span: meant}, Kind: jsonval.String, Faulty: true}
}

func (b *builder) applyTag(n *Node, tag diag.Span) {
	if tag.File == nil {
		return
	}
	switch b.Text[tag.Start:tag.End] {
	case "!!str":
		if n.IsScalar() {
			n.Kind, n.Plain = jsonval.String, false
		}
	case "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge", "!!timestamp":
	default:
		b.refuse(n, b.Span(tag.Start, max(b.end, tag.End)), b.Span(tag.Start, tag.Start+1), tagMessage)
	}
}

func (f *File) failHardSpace(at int) {
	f.Fail(f.Span(at, at+len(hardSpace)), "this line is indented with a no-break space, which YAML takes for a letter",
		"type the indentation again with ordinary spaces, here and on other lines pasted from a web page or chat")
}

// doubleBraces refuses a placeholder in the style of other template languages.
func (b *builder) doubleBraces(n *Node, start int) {
	inside, _, _ := strings.Cut(b.Text[start+len("{{"):], "}")
	b.end = min(start+len(inside)+len("{{}}"), len(b.Text))
	meant := "${" + strings.TrimSpace(inside) + "}"
	n.Kind, n.Value, n.Span, n.Faulty = jsonval.String, meant, b.Span(start, b.end), true
	b.Fail(n.Span, bracesMessage, "write "+Code(meant))
}

// keyWithoutColon explains `{message: Too big, try again}` and `{sku:A-1}`.
func (b *builder) keyWithoutColon(n, key *Node) {
	if name, value, found := strings.Cut(key.Value, ":"); found && key.Plain {
		b.Fail(key.Span, "a space is missing after the colon", "write "+Code(name+": "+value))
		n.Faulty = true
		return
	}
	if len(n.Pairs) > 0 {
		if last := n.Pairs[len(n.Pairs)-1].Value; last.Faulty || last.Plain && last.Span.End < key.Span.Start {
			if !last.Faulty {
				b.refuseCommas(n.Pairs[len(n.Pairs)-1], key.Span.End)
			}
			return
		}
	}
	b.Fail(key.Span, Code(key.Value)+" has no value", "inside `{ }` write `key: value`; text that starts with `{` needs single quotes around it")
	n.Faulty = true
}

// colonBeforeBracket refuses `tags {items: string}`, which YAML reads as the key `tags {items`.
func (b *builder) colonBeforeBracket(key, value *Node) Pair {
	name := keyBeforeBracket().FindStringSubmatch(key.Value)[1]
	meant := &Node{Text: diag.Text{Value: name, Span: key.Range(0, len(name))}, Kind: jsonval.String}
	b.Fail(meant.Span, "a colon and a space must follow "+Code(name), "write "+Code(name+": {"))
	return Pair{meant, &Node{Text: diag.Text{Span: value.Span}, Faulty: true}}
}

// refuseCommas reports a value in braces that runs on, past a comma, to end or further.
func (b *builder) refuseCommas(pair Pair, end int) {
	rest := b.Text[:diag.LineEnd(b.Text, end)]
	for startsWithAny(rest[end:], ",") {
		next := bracketsEnd(rest, end+1, ",}")
		if piece := rest[end+1 : next]; strings.Contains(piece, ":") || strings.TrimSpace(piece) == "" {
			break
		}
		end = next
	}
	n := pair.Value
	text := strings.TrimRight(b.Text[n.Span.Start:end], " ")
	help := HowToQuote(text)
	switch {
	case pair.Key.Value == "enum":
		help = "put a list in brackets: " + Code("["+text+"]")
	case strings.Trim(text, "0123456789,.-") == "":
		help = "write a number with no commas, and a point for decimals; if this is text, " + help
	}
	b.Fail(b.Span(n.Span.End, n.Span.End+1), "inside `{ }` a comma ends the value", help)
	n.mean(b.Span(n.Span.Start, n.Span.Start+len(text)))
}

// RefuseCurlyQuotes reports a name or value in the quotes of a word processor,
// which YAML keeps as part of it, and makes n what is between them.
func (f *File) RefuseCurlyQuotes(n *Node) {
	const curly = "“”„‘’"
	inner := strings.Trim(n.Value, curly)
	opening := len(n.Value) - len(strings.TrimLeft(n.Value, curly))
	closing := len(n.Value) - len(inner) - opening
	if n.Plain && !n.Faulty && opening > 0 && closing > 0 && n.Source() == n.Value {
		f.Fail(n.Span, "curly quotes are not quotes to YAML, so they would be part of this value", "remove them, or retype both as straight quotes")
		n.Value, n.Span = inner, f.Span(n.Span.Start+opening, n.Span.End-closing)
	}
}

// rejoinItems refuses `[lines.all(x, x > 0)]`, which YAML splits at the comma.
func (b *builder) rejoinItems(n *Node) {
	kept, open, first := n.Items[:0], 0, 0
	for _, item := range n.Items {
		if open <= 0 || !item.Plain {
			open, first = 0, len(kept)
		}
		kept = append(kept, item)
		if item.Plain {
			open += strings.Count(item.Value, "(") - strings.Count(item.Value, ")")
		}
		if head := kept[first]; open == 0 && head != item && head.Span.End < item.Span.Start {
			b.refuse(head, b.Span(head.Span.Start, item.Span.End), b.Span(head.Span.End, head.Span.End+1), "inside `[ ]` a comma ends the item, even between `(` and `)`")
			kept = kept[:first+1]
		}
	}
	n.Items = kept
}

// RefuseCut reports free text that ` #` has cut short, as in `Order #12 is late`,
// and makes n the whole text. Only the reader of a value knows whether it is
// free text: `attempts: 3 #tries` loses nothing.
func (f *File) RefuseCut(n *Node) bool {
	if !n.Plain || n.Faulty {
		return false
	}
	hash := skip(f.Text, n.Span.End, " \t")
	if !startsWithAny(f.Text[hash:], "#") {
		return false
	}
	comment := strings.TrimRight(f.Text[hash:diag.LineEnd(f.Text, hash)], " \t")
	words := strings.TrimLeft(comment, "#")
	touching := words != "" && !startsWithAny(words, " \t")
	midSentence := hash == n.Span.End+1 && (strings.Contains(words, "${") || strings.Count(n.Value, `"`)%2 == 1 && strings.Contains(words, `"`))
	if !touching && !midSentence {
		return false
	}
	meant := f.Span(skip(f.Text, n.Span.Start, " \t"), hash+len(comment))
	f.refuse(n, meant, f.Span(hash, meant.End), "` #` starts a comment, so the rest of this text is lost")
	return true
}
