package yamlsrc

import (
	"strings"
	"unicode"

	"github.com/intentd/intentd/internal/lazy"
)

// This file explains lines that stand among keys or items but are neither.
// Its help never repeats a value, which may be a secret.

// bullets are what word processors make of a list's dash.
const bullets = "•◦▪·–—*"

// looseKey matches the start of `name string`, `name = 3` and `name:string`.
var looseKey = lazy.Regexp(`^([\pL_][\pL\d_?-]*)(:| *=| +|$)`)

// keyBeforeBracket matches the start of `answer {sku: A}` and `answer:{sku: A}`.
var keyBeforeBracket = lazy.Regexp(`^([\pL_][\pL\d_?-]*)(?::| +)\{`)

// notAKey explains a line that stands among keys but is none.
func (m *mender) notAKey(l line) {
	if m.foreignLine(l) {
		return
	}
	defer func() { m.explained[l.start] = true }()
	content := strings.TrimRight(m.Text[l.key:l.end], " \t")
	last, afterBlock := m.blockAbove(l)
	name, mark := splitLooseKey(content)
	nameEnd := l.key + len(name)
	switch {
	case afterBlock && !l.isItem() && !m.isKey(name):
		m.Fail(m.Span(l.key, l.key+len(content)), "this line is not indented like the text above it",
			"if it is part of that text, indent it as far as the text's first line; if not, write it as `key: value`")
		m.rejoinBlock(l, last)
	case mark == ":":
		m.Fail(m.char(nameEnd), "an ordinary space must follow the colon", "type a space after "+Code(name+":"))
		m.overwrite(nameEnd+1, skip(m.text, nameEnd+1, hardSpace), ' ')
		m.guess(l.end, insert(nameEnd+1, " "))
	case mark == "=":
		equals := skip(m.text, nameEnd, " ")
		m.Fail(m.char(equals), "YAML gives a key its value with `:`, not `=`", "write "+Code(name+":")+", a space and the value")
		m.guess(l.end, patches{nameEnd: {equals + 1 - nameEnd, ": "}})
	case m.lacksColon(l):
		m.Fail(m.Span(l.key, nameEnd), "a colon is missing after "+Code(name), "write "+Code(name+":"))
		m.guess(l.end, insert(nameEnd, ":"))
	default:
		m.Fail(m.Span(l.key, l.key+len(content)), "this line has no key",
			"write it as `key: value`; if it continues the text above, indent it further than that text's key")
		m.guess(l.end, insert(l.content, "#"))
	}
}

func splitLooseKey(content string) (name, mark string) {
	if match := looseKey().FindStringSubmatch(content); match != nil {
		return match[1], strings.TrimSpace(match[2])
	}
	return "", ""
}

func (m *mender) isKey(name string) bool { return m.IsKey != nil && m.IsKey(name) }

// startsWithKey tells `note: string` from a line of text such as `Note: be brief.`
func (m *mender) startsWithKey(l line) bool {
	return l.hasKey() && !unicode.IsUpper(rune(m.text[l.key]))
}

// lacksColon tells a key with a slip in it from a sentence, and from a key that is in order.
func (m *mender) lacksColon(l line) bool {
	if l.hasKey() || m.explained[l.start] {
		return false
	}
	content := strings.TrimRight(m.text[l.key:l.end], " \t")
	name, mark := splitLooseKey(content)
	value := strings.TrimSpace(content[len(name):])
	short := !strings.Contains(value, " ") || startsWithAny(value, "[{")
	return name != "" && (mark != "" || m.isKey(name) || short && name == strings.ToLower(name))
}

// foreignLine explains a line in the notation of another program, and reports whether it is one.
func (m *mender) foreignLine(l line) bool {
	content, first := m.text[l.content:l.end], m.char(l.content)
	switch {
	case strings.HasPrefix(content, "<<<<<<<"), strings.HasPrefix(content, "```"):
		m.Fail(m.Span(l.content, l.end), "this line is not YAML", "remove it, along with any other line left by a merge or by pasting")
		fences := patches{}
		for next := range l.onward() {
			if next.indent() <= l.indent() && strings.HasPrefix(m.text[next.content:], "```") {
				fences[next.content] = patch{add: "#"}
			}
		}
		if len(fences) > 0 {
			m.guess(l.end, fences)
		}
	case strings.HasPrefix(content, "//"):
		m.Fail(m.Span(l.content, l.content+len("//")), "`//` does not start a comment in YAML", "write `#` instead")
		m.guess(l.end, insert(l.content, "#"))
	case content != "" && strings.Contains(bullets, m.text[first.Start:first.End]) && startsWithAny(m.text[first.End:], " \t"):
		m.Fail(first, "an item of a list starts with `-`, not "+Code(m.text[first.Start:first.End]), "type a hyphen and a space instead")
		m.overwrite(first.Start, first.End+1, ' ')
		m.guess(l.end, patches{first.Start: {first.End - first.Start, "-"}})
	case strings.HasPrefix(content, "-") && looseKey().MatchString(content[1:]):
		m.Fail(first, "a space is missing after the dash", "start each item with `- `")
		m.guess(l.end, insert(first.End, " "))
	default:
		return false
	}
	return true
}
