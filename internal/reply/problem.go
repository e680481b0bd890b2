package reply

import (
	"errors"
	"fmt"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// Problem says why a reply holds no usable answer.
type Problem struct {
	Empty   bool   // there is no answer at all: the reply is blank, or only reasoning
	Path    string // JSON Pointer of the place where the value breaks, if known
	Message string // an instruction to the model
}

const (
	blank         = "The reply is empty. Send the answer as one JSON value."
	onlyReasoning = "The reply holds reasoning but no answer after it. Finish the reasoning, then send the answer as one JSON value."
	noJSON        = "The reply holds no JSON answer. Send one JSON value and nothing else."
	disowned      = "The words of the reply say that its JSON is only an example or a part, or that there is no answer. Send the whole real answer as one JSON value and nothing else."
	rivals        = "The reply holds more than one answer, and they differ. Send exactly one JSON value and nothing else."
	fragment      = "The reply has data outside the brackets of its JSON value. Send one JSON value that holds everything, with matching brackets and any quotes inside strings escaped."
	elided        = "A comment in the reply stands for entries that are left out. Write every entry, and no comment."
	dangling      = "The reply goes on after its JSON value, and breaks off. Send exactly one JSON value and nothing else."
	scattered     = "The reply is past the limit of %d separate pieces of JSON. Send exactly one JSON value and nothing else."
	quoted        = "The answer is JSON inside a string. Send the value itself, without quotes around it."
	echoed        = "The reply repeats the schema. Send data that fits the schema, not the schema itself."
)

// unusable explains the error that parsing source gave.
func unusable(source string, err error) *Problem {
	syntax, _ := errors.AsType[*jsonval.SyntaxError](err)
	where := ""
	if !errors.Is(err, jsonval.ErrTooDeep) {
		where = atPlace(syntax.Pointer)
	}
	problem := &Problem{Path: syntax.Pointer}
	cause := syntax.Cause.Error()
	var fix string
	switch {
	case errors.Is(err, jsonval.ErrUnfinished):
		fix = "Send the whole value, with every string and bracket closed."
		if strings.HasSuffix(strings.TrimRight(source, "}]` \t\r\n"), `\"`) {
			fix += " A single backslash before a quote keeps the string open. " + doubleIt
		}
	case isBadEscape(source, err):
		cause = fmt.Sprintf("it breaks JSON syntax at the backslash in `%s`", clip(source[syntax.Offset:]))
		fix = doubleIt + " Put none before an apostrophe or other punctuation, and none outside a string."
	case errors.Is(err, jsonval.ErrDuplicateName):
		fix = "Give each field once."
	case errors.Is(err, jsonval.ErrTooDeep):
		problem.Path, fix = "", "Send a flatter value."
	case errors.Is(err, jsonval.ErrNumberRange):
		fix = "Send a number of ordinary size."
	default:
		cause = fmt.Sprintf("%v where it reads `%s`", jsonval.ErrMalformed, clip(source[min(syntax.Offset, len(source)):]))
		fix = "Send valid JSON: names and strings in double quotes, quotes inside strings escaped, one comma between entries, and no bare words but true, false and null."
	}
	problem.Message = fmt.Sprintf("The reply is not usable JSON%s: %s. %s", where, cause, fix)
	return problem
}

func isBadEscape(source string, err error) bool {
	syntax, _ := errors.AsType[*jsonval.SyntaxError](err)
	return errors.Is(err, jsonval.ErrMalformed) && strings.HasPrefix(source[min(syntax.Offset, len(source)):], `\`)
}

func atPlace(pointer string) string {
	if pointer == "" {
		return ""
	}
	return " at " + clip(jsonval.Dotted(pointer))
}

// clipBytes is how much of a reply a message quotes.
const clipBytes = 60

func clip(text string) string {
	line, _, _ := strings.Cut(text[:min(len(text), clipBytes)], "\n")
	return strings.ToValidUTF8(strings.TrimSpace(line), "")
}

// repair is a set of things done to a reply to read it.
type repair uint16

const (
	droppedReasoning repair = 1 << iota
	droppedFence
	droppedText
	droppedRepeat
	droppedComment
	droppedComma
	escapedControl
	addedQuotes
	droppedElision // a comment in place of entries, which no answer survives
)

func (r repair) sentences() []string {
	var sentences []string
	for bit, sentence := range [...]string{
		"The reply's reasoning block was left out.",
		"The reply's code fence was left out.",
		"Text around the reply's JSON value was left out.",
		"The reply gave the same answer more than once.",
		"A comment in the reply's JSON was left out.",
		"A trailing comma in the reply's JSON was left out.",
		"A raw line break or tab in a string of the reply was kept as written.",
		"The reply had no quotes around it, and was read as text.",
	} {
		if r&(1<<bit) != 0 {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}
