package reply

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
)

// A model that forgets to double the backslash of \frac or C:\temp still
// writes valid JSON, in which a control character has eaten a letter. Line
// breaks and tabs are also meant as such, so those count only where the word
// or what stands before it tells.

const doubleIt = `Inside a JSON string, write each backslash twice, as in "\\frac" or "C:\\temp".`

// controls are the control characters that take the place of a letter: JSON's, and two of other languages.
var controls = map[rune]struct {
	letter byte
	name   string
}{
	'\b': {'b', "backspace"}, '\f': {'f', "form feed"}, '\n': {'n', "line break"}, '\r': {'r', "carriage return"}, '\t': {'t', "tab"},
	'\a': {'a', "bell"}, '\v': {'v', "vertical tab"},
}

// Write returns JSON that Read gives back as value, whatever control characters it holds.
func Write(value jsonval.Value) string {
	text := value.String()
	if eatenLetter(text) == nil {
		return text
	}
	return strings.NewReplacer(`\\`, `\\`, `\b`, `\u0008`, `\t`, `\u0009`, `\n`, `\u000a`, `\f`, `\u000c`, `\r`, `\u000d`).Replace(text)
}

// eatenLetter explains the first backslash in the JSON of an answer that was meant as a backslash.
func eatenLetter(source string) *Problem {
	for at := 0; ; at += 2 {
		next := strings.IndexByte(source[min(at, len(source)):], '\\')
		if next < 0 {
			return nil
		}
		at += next
		if control, word, eats := eatsLetter(source[:at], source[at+1:]); eats {
			_, err := jsonval.Parse(readSpan(source[:at]).json)
			problem := &Problem{}
			if syntax, ok := errors.AsType[*jsonval.SyntaxError](err); ok {
				problem.Path = syntax.Pointer
			}
			problem.Message = fmt.Sprintf("The reply%s has a single backslash in `\\%s`, which JSON reads as a %s in place of the letter. %s",
				atPlace(problem.Path), clip(word), controls[control].name, doubleIt)
			if source[at+1] != 'u' {
				problem.Message += fmt.Sprintf(` If a %s is really meant there, write \u%04x.`, controls[control].name, control)
			}
			return problem
		}
	}
}

// eatsLetter judges the escape between two texts, and returns the word that it would have been.
func eatsLetter(before, after string) (control rune, word string, eats bool) {
	word = after[:len(after)-len(strings.TrimLeftFunc(after, isASCIILetter))]
	if word == "" {
		return 0, "", false
	}
	rest := after[len(word):]
	switch word[0] {
	case 'b':
		return '\b', word, true
	case 'f':
		return '\f', word, goesOnWith(word, "aeiouylr") || startsPath(before)
	case 'r':
		return '\r', word, goesOnWith(word, "aeiouyhm") || len(word) > 1 && startsPath(before)
	case 't':
		return '\t', word, len(word) > 1 && (isKnownWord(before, word, rest) || isLower(word[1]) && (startsPath(before) || goesOnWithPath(before, rest) || fileEnding().MatchString(rest)))
	case 'n':
		return '\n', word, len(word) > 1 && (isKnownWord(before, word, rest) || startsPath(before) && (goesOnWith(word, "aeiou") || strings.HasSuffix(before, "%")))
	case 'u': // a server that writes the JSON anew may spell the damage out
		code, _ := strconv.ParseUint(after[1:min(len(after), 5)], 16, 16)
		if control = rune(code); control < ' ' && !strings.ContainsRune("\t\n\r", control) && controls[control].letter != 0 {
			rest = after[min(len(after), 5):]
			word = string(controls[control].letter) + rest[:len(rest)-len(strings.TrimLeftFunc(rest, isASCIILetter))]
			return control, word, knownWords[word] == command
		}
	}
	return 0, "", false
}

func isASCIILetter(r rune) bool { return r < 0x80 && isLetter(byte(r)) }

// goesOnWith reports whether the second letter is one that can follow the first at the start of a word.
func goesOnWith(word, letters string) bool {
	return len(word) > 1 && strings.IndexByte(letters, word[1]) >= 0
}

var (
	// A and B are seldom drives, and with Q they often label a line.
	pathRoot   = lazy.Regexp(`(^|[\s"'(=\x60]|\\[nt])([C-PR-Zcd]:|\.\.?|%\w+%)$`)
	server     = lazy.Regexp(`[" ]\\\\[\w.-]+$`)
	folders    = lazy.Regexp(`\w:(\\\\[\w.-]+)+$`)
	fileEnding = lazy.Regexp(`^[\w-]{0,60}\.(xlsx?|docx?|pptx?|pdf|csv|txt|zip|png|jpe?g|exe)"`)
	// operand is what follows a short command in a formula, rather than in a sentence or in code.
	operand = lazy.Regexp(`^( ?[\\$^_{(\d"]| [a-zA-Z]\b)`)
	// variable is what follows a name at the start of a line of code.
	variable = lazy.Regexp(`^\d* ?[=:.,]`)
)

// startsPath reports whether text ends in the start of a Windows path: C:, .. or %APPDATA%.
func startsPath(text string) bool {
	const longest = 30
	if text == "" || strings.IndexByte(":.%", text[len(text)-1]) < 0 || strings.HasSuffix(text, " .") { // as in `cd .`
		return false
	}
	if size := len(text); size > 1 && text[size-1] == '.' && strings.IndexByte(`".`, text[size-2]) < 0 { // a full stop
		return false
	}
	return pathRoot().MatchString(text[max(0, len(text)-longest):])
}

// goesOnWithPath reports whether a word stands after \\server with its backslashes left single, or between two folders.
func goesOnWithPath(before, after string) bool {
	const longest = 100
	before = before[max(0, len(before)-longest):]
	return strings.Contains(before, `\\`) && (server().MatchString(before) || strings.HasPrefix(after, `\\`) && folders().MatchString(before))
}

type wordUse uint8

const (
	command      wordUse = iota + 1 // of LaTeX, and no word without its first letter
	shortCommand                    // of LaTeX, but also a word or name without its first letter
	folder
)

var knownWords = func() map[string]wordUse {
	uses := map[string]wordUse{}
	for use, words := range map[wordUse]string{
		command: "times theta tilde tfrac tbinom tanh therefore triangle triangleq textbf textit textrm texttt textsf textsc textstyle textcolor " +
			"textdegree textsuperscript textsubscript textwidth tableofcontents thinspace tiny toprule today " +
			"nabla notin nleq ngeq nmid nexists nsubseteq nparallel newline newpage newcommand noindent nonumber nolimits normalsize " +
			"frac forall beta begin bar binom boxed bmod bullet alpha approx vec varphi varepsilon",
		shortCommand: "to top tan tau tag text title tt ne neq neg not nu ni",
		folder:       "temp tmp test tests tools templates new notes node network",
	} {
		for word := range strings.FieldsSeq(words) {
			uses[word] = use
		}
	}
	return uses
}()

// isKnownWord reports whether a word that starts with the n or t of an escape stands where it was meant whole.
func isKnownWord(before, word, rest string) bool {
	rest = rest[:min(len(rest), 10)]
	switch knownWords[word] {
	case command:
		return true
	case shortCommand:
		if strings.HasPrefix(rest, "{") || word == "neq" && !variable().MatchString(rest) {
			return true
		}
		return before != "" && strings.IndexByte(` "$({=^_`, before[len(before)-1]) >= 0 && operand().MatchString(rest)
	case folder:
		indents := strings.HasSuffix(before, `\n`) || strings.HasSuffix(before, `\t`)
		return !indents && !strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, `\t`) || startsPath(before)
	}
	return false
}
