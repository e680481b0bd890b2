package yamlsrc

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/diag"
)

// mender explains a syntax error by the slip that caused it, which is often
// some way before the place where the parser noticed.
type mender struct {
	*File
	text   string       // the file with each slip so far masked, byte for byte
	masked map[int]bool // the starts of masked values
	// patches correct the slips that a mask cannot cover.
	patches   patches
	explained map[int]bool // the starts of lines that notAKey has reported
	mended    bool         // the latest slip has been masked or patched
	stuckAt   int          // where the parser last stopped
	bytesRead int
}

// mend reports a failure, and whether it got round the cause so that parsing can be tried again.
func (m *mender) mend(f *failure) bool {
	m.mended, m.stuckAt = false, f.at
	here := lineAt(m.text, f.at)
	previous, _ := here.above(math.MaxInt)
	switch {
	case f.says("max depth"):
		m.failTooDeep(m.char(f.at))
	case f.says("control characters"):
		m.controlCharacter(f.at)
	case strings.HasPrefix(m.text[here.content:], "\t") && f.at <= skip(m.text, here.content, " \t"):
		m.Fail(m.char(here.content), "this line is indented with a tab, which YAML does not allow", "indent with spaces throughout the file, two for each level")
		m.respace(here)
	case strings.HasPrefix(m.text[here.content:], hardSpace):
		m.failHardSpace(here.content)
		m.respace(here)
	case f.says("unknown anchor") && (f.at != here.value || here.valueEnd() <= wordEnd(m.text, f.at)):
		m.unknownAlias(f.at)
	case f.says("escape"), f.says("hexdecimal"):
		if f.context < here.start && here.hasKey() {
			m.unclosedQuote(f.context)
		} else {
			m.badEscape(f)
		}
	case f.says("unexpected end of stream"), f.says("unexpected document indicator"):
		if l := lineAt(m.text, f.context); m.lacksColon(l) {
			m.notAKey(l)
		} else if !m.quoteRunsInto(l, f.context) {
			m.unclosedQuote(f.context)
		}
	case m.quoteRunsInto(here, f.at):
	case f.says("expected ',' or"), f.says("expected node content") && startsWithAny(m.text[f.context:], "[{"):
		m.inBrackets(f)
	case f.says("could not find expected ':'"):
		m.notAKey(lineAt(m.text, f.context))
	case here.opensText() && previous.leavesBracketOpen():
		f.context = previous.value
		m.inBrackets(f)
	case f.says("mapping values are not allowed") && m.lacksColon(previous) && m.lacksColon(here):
		m.notAKey(previous)
	case !here.hasKey() && keyBeforeBracket().MatchString(m.text[here.key:here.end]):
		m.notAKey(here)
	case f.at <= here.content+1 && m.foreignLine(here):
	case here.hasValue() && f.at >= here.value && here.value > here.content:
		m.needsQuotes(here, f.at)
	case f.says("mapping values are not allowed"):
		m.keyInText(here, f.at)
	default:
		m.misaligned(here, f.at)
	}
	return m.mended
}

func (m *mender) char(at int) diag.Span {
	_, size := utf8.DecodeRuneInString(m.Text[at:])
	return m.Span(at, at+size)
}

// overwrite replaces all but the white space of a range.
func (m *mender) overwrite(start, end int, with byte) {
	text := []byte(m.text)
	for at := start; at < end; at++ {
		if text[at] != ' ' && text[at] != '\n' {
			text[at] = with
		}
	}
	m.text = string(text)
}

// mask makes a range read as a harmless word. The tree gets the author's own text back.
func (m *mender) mask(start, end int) {
	before := m.text
	m.overwrite(start, end, '_')
	m.masked[start], m.mended = true, m.text != before
}

func (m *mender) controlCharacter(at int) {
	r, size := utf8.DecodeRuneInString(m.text[at:])
	m.Fail(m.char(at), fmt.Sprintf("there is an invisible control character here (%U)", r), "delete it; it may have come with pasted text")
	m.overwrite(at, at+size, ' ')
	m.mended = true
}

func (m *mender) unknownAlias(at int) {
	name := strings.TrimRight(m.text[at:wordEnd(m.text, at)], ",]}")
	m.Fail(m.Span(at, at+len(name)), Code(name)+" stands for a value marked "+Code("&"+strings.TrimPrefix(name, "*"))+", and there is none above it",
		"mark the value first; or, if this is text, put it in single quotes")
}

func (m *mender) badEscape(f *failure) {
	start, end := f.context+1, closingQuote(m.text, f.context)
	at := start + max(0, strings.LastIndexByte(m.text[start:min(f.at+1, end)], '\\'))
	escape := m.Span(at, m.char(min(at+1, end)).End)
	m.Fail(escape, "inside double quotes "+Code(m.Text[at:escape.End])+" is an escape, which YAML cannot read", HowToQuote(m.Text[start:end]))
	m.mask(start, end)
}

func (m *mender) unclosedQuote(open int) {
	m.Fail(m.char(open), "this quote is never closed", "add "+Code(m.text[open:open+1])+" at the end of the text")
	if l := lineAt(m.text, open); l.value == open {
		start := skip(m.text, open+1, " ")
		m.overwrite(open, open+1, ' ')
		m.mask(start, l.valueEnd())
	}
}

// quoteRunsInto reports a quote left open further up, which the parser took
// to end at the opening quote of a later value.
func (m *mender) quoteRunsInto(here line, at int) bool {
	for _, quote := range []byte{'"', '\''} {
		open := strings.LastIndexByte(m.text[:here.start], quote)
		if open >= 0 && startsValue(m.text, open) && closingQuote(m.text, open) < at {
			m.unclosedQuote(open)
			return true
		}
	}
	return false
}

func startsValue(text string, at int) bool {
	return lineAt(text, at).value == at || strings.HasSuffix(text[:at], ": ")
}

// needsQuotes explains a value that YAML cannot take as it stands.
func (m *mender) needsQuotes(l line, at int) {
	start, end := l.value, l.valueEnd()
	value := m.Text[start:end]
	if value == "" || at > end {
		m.misaligned(l, at)
		return
	}
	place, message, help := m.char(start), "text cannot start with "+Code(m.Text[start:m.char(start).End])+" unless it is quoted", HowToQuote(value)
	switch first := value[0]; {
	case first == '!':
		message = tagMessage
	case strings.HasPrefix(value, "{{"):
		message, help = bracesMessage, "write `${…}` instead, as in `${input.text}`"
	case first == '`':
		message = "text cannot start with a backtick unless it is quoted"
	case first == '|' || first == '>':
		message, help = "text cannot follow "+Code(value[:1])+" on the same line", "start the text on the next line, indented"
	case first == '"' || first == '\'':
		closing := min(closingQuote(m.text, start), end-1)
		place, message = m.char(closing), "this quote ends the text, but more follows it"
		if closing < end-1 && value[len(value)-1] == first && !startsWithAny(m.text[closing+1:], " .") { // quotes within quotes
			m.overwrite(start, start+1, ' ')
			m.overwrite(end-1, end, ' ')
			start, end, help = skip(m.text, start+1, " "), end-1, HowToQuote(value[1:len(value)-1])
		}
	case first == '[' || first == '{':
		message = "YAML takes a leading " + Code(value[:1]) + " for the start of a list or a group of keys"
	case first == '-' && l.hasKey():
		message, help = "a list cannot start on the line of its key", "start it on the next line, indented; if this is text, "+help
	case startsWithAny(m.text[at:], ":"):
		place, message = m.char(at), "YAML reads this colon as the end of a key"
	}
	m.Fail(place, message, help)
	m.mask(start, end)
}

// inBrackets explains a failure inside [ ] or { }.
func (m *mender) inBrackets(f *failure) {
	open := lineAt(m.text, f.context)
	end := max(open.valueEnd(), f.context+1)
	closing := bracketsEnd(m.text[:end], f.context+1, "]}")
	start := skip(m.text, wordStart(m.text[:f.at], f.context), " \n")
	closer := "]"
	if startsWithAny(m.text[f.context:], "{") {
		closer = "}"
	}
	switch {
	case strings.HasPrefix(m.text[f.at:], "?:"):
		m.Fail(m.char(f.at), "inside `{ }` a name that ends in `?` needs quotes",
			"write "+Code("'"+m.Text[start:f.at]+"?':")+", or put each field on its own line without the braces")
		m.mask(start, f.at+1)
	case closing == end || f.at > closing:
		m.Fail(m.char(f.context), "this "+Code(m.text[f.context:f.context+1])+" is never closed", "add the closing bracket; if this is text, put it in single quotes")
		m.guess(diag.LineEnd(m.text, f.at), insert(end, closer), insert(end, closer+"}"), insert(end, closer+"]"))
	case m.text[closing:closing+1] != closer:
		m.Fail(m.char(closing), Code(m.text[closing:closing+1])+" does not match the "+Code(m.text[f.context:f.context+1])+" that it closes", "close `[` with `]`, and `{` with `}`")
		m.guess(end, insert(closing, closer), patches{closing: {1, closer}})
	case f.context == open.value && closing < end-1:
		m.needsQuotes(open, f.at)
	case startsWithAny(m.text[f.at:], ":"):
		m.Fail(m.char(f.at), "this colon is in the middle of a value", "if a new key comes before it, put a comma in front of that key; if the value is text, put it in single quotes")
	case startsWithAny(m.text[f.at:], "[{") && start < f.at && !startsWithAny(m.text[start:], `"'`):
		stop := bracketsEnd(m.text[:closing], start, ",\n")
		stop = start + len(strings.TrimRight(m.text[start:stop], " "))
		m.Fail(m.char(f.at), "inside brackets, text that has "+Code(m.text[f.at:f.at+1])+" needs quotes", HowToQuote(m.Text[start:stop]))
		m.mask(start, stop)
	default:
		m.Fail(m.char(f.at), "a comma is missing before this, or the text around it needs quotes",
			"inside brackets, put commas between the items, and single quotes around text that has punctuation")
	}
}

// wordStart returns where the last key, value or item of the text starts, inside the bracket at open.
func wordStart(text string, open int) int {
	return min(len(text), max(open+1, strings.LastIndex(text, ": ")+2, strings.LastIndexByte(text, ',')+1))
}

// keyInText explains a `: ` that the parser met while it was still reading text from the lines above.
func (m *mender) keyInText(here line, at int) {
	previous, ok := here.above(math.MaxInt)
	owner, owned := here.above(here.indent())
	switch {
	case !ok:
		m.misaligned(here, at)
	case !previous.hasKey() && m.foreignLine(previous):
	case m.lacksColon(previous) && here.hasKey() && (!owned || !owner.hasValue() || owner.start == previous.start):
		m.notAKey(previous)
	case here.hasKey() && previous.hasKey() && startsWithAny(m.text[here.key:], "abcdefghijklmnopqrstuvwxyz$"):
		m.Fail(m.Span(here.key, at), "this key is indented under a line that already has its value",
			fmt.Sprintf("line it up with the key on line %d; if it is part of that text, write `|` after that key and the text below it", m.lineNumber(previous.start)))
		m.realign(here)
	default:
		m.Fail(m.char(at), "YAML reads this colon as the end of a key", useBlock)
		if owned && owner.hasKey() {
			m.mask(nextToken(m.text, owner.value), owner.valueEnd())
		}
	}
}

func (m *mender) misaligned(here line, at int) {
	_, afterBlock := m.blockAbove(here)
	previous, _ := here.above(math.MaxInt)
	switch {
	case m.foreignLine(here):
	case !afterBlock && previous.indent() == here.indent() && here.hasKey() && m.lacksColon(previous):
		m.notAKey(previous)
	case here.isBlank():
		m.Fail(m.char(min(at, len(strings.TrimRight(m.text, " \n")))), "the text ends before this value is complete", "look for a missing closing bracket or quote")
	case afterBlock && !here.isItem() && !m.startsWithKey(here):
		m.notAKey(here)
	case here.value > here.content && at <= here.value:
		m.Fail(m.Span(here.content, wordEnd(m.text, here.content)), "this line does not line up with those above it",
			"keys that belong together start in the same column, and so do the dashes of a list")
		m.realign(here)
	default:
		m.Fail(m.char(at), "YAML cannot read the line from here on", "check its indentation; text of several lines needs `|` after its key, with every line indented at least as far as the first")
	}
}
