package reply

import (
	"slices"
	"strings"
)

// tag opens or closes a block of reasoning.
type tag struct {
	name   string // in lower case
	closes bool
}

// maybeContent reports a tag that prompts also use for part of a text answer.
func (t tag) maybeContent() bool {
	return t.name == "analysis" || t.name == "reflection"
}

var reasoningNames = []string{
	"think", "thinking", "thought", "thoughts", "reasoning", "scratchpad",
	"scratch_pad", "inner_monologue", "seed:think", "analysis", "reflection",
}

// specialTags are the markers of model families that do not use XML-style tags.
var specialTags = []struct {
	text string
	tag  tag
}{
	{"[THINK]", tag{"think", false}},
	{"[/THINK]", tag{"think", true}},
	{"◁think▷", tag{"think", false}},
	{"◁/think▷", tag{"think", true}},
	{"<|begin_of_thought|>", tag{"think", false}},
	{"<|end_of_thought|>", tag{"think", true}},
	{"<|START_THINKING|>", tag{"think", false}},
	{"<|END_THINKING|>", tag{"think", true}},
	{"<|channel|>analysis<|message|>", tag{"channel", false}},
	{"<|channel|>final<|message|>", tag{"channel", true}},
}

// tagStarts has the first character of every reasoning tag.
const tagStarts = "<[◁"

// reasoningTag returns the tag that text starts with and its size, or size 0.
func reasoningTag(text string) (tag, int) {
	const shortest = len("<think>")
	if len(text) < shortest || text[0] != '<' && text[0] != '[' && text[0] != "◁"[0] {
		return tag{}, 0
	}
	for _, special := range specialTags {
		size := len(special.text)
		if len(text) >= size && text[1]|0x20 == special.text[1]|0x20 && strings.EqualFold(text[:size], special.text) {
			return special.tag, size
		}
	}
	size := markupSize(text)
	if size == 0 {
		return tag{}, 0
	}
	inside, closes := strings.CutPrefix(text[1:size-1], "/")
	name, _, _ := strings.Cut(inside, " ")
	i := slices.IndexFunc(reasoningNames, func(known string) bool { return strings.EqualFold(known, name) })
	if i < 0 || strings.HasSuffix(inside, "/") {
		return tag{}, 0
	}
	return tag{reasoningNames[i], closes}, size
}

// markupSize returns the size of the tag of any name that text starts with,
// such as </answer> or <|end_of_turn|>, or 0.
func markupSize(text string) int {
	const longest = 100
	if len(text) < 3 || text[0] != '<' || !isLetter(text[1]) && text[1] != '/' && text[1] != '|' {
		return 0
	}
	end := 1 + strings.IndexAny(text[1:min(len(text), longest)], "<>{}[]\n")
	if text[end] != '>' {
		return 0
	}
	return end + 1
}

// skipReasoning returns what follows the block that text is the inside of.
func skipReasoning(text string, opening tag) (rest string, closed bool) {
	for depth := 1; depth > 0; {
		i := strings.IndexAny(text, tagStarts)
		if i < 0 {
			return "", false
		}
		found, size := reasoningTag(text[i:])
		switch {
		case found.name != opening.name || isMention(text, i, i+size) && !isScalarLine(text[i+size:]):
		case found.closes:
			depth--
		case found.name != "channel": // channels follow one another and do not nest
			depth++
		}
		text = text[i+max(size, 1):]
	}
	return text, true
}

// isMention reports whether text[start:end] is quoted, and so talked about rather than used.
func isMention(text string, start, end int) bool {
	return start > 0 && end < len(text) && text[start-1] == text[end] && strings.IndexByte("`\"'", text[end]) >= 0 &&
		!strings.HasPrefix(text[end:], "```")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
