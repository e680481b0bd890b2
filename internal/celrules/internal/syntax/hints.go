package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func (t token) problem(message, help string) Problem {
	return Problem{Range{t.start, t.end}, message, help}
}

// foreign is the fix for each symbol or word that comes from another language.
var foreign = map[string]string{
	"and": "write `&&`", "or": "write `||`", "&": "write `&&` for \"and\", or `+` to join text", "|": "write `||` for \"or\"",
	"not": "write `!` in front of a condition in brackets, as in `!(output.a in input.b)`",
	"=":   "write `==` to compare", "===": "write `==`", "!==": "write `!=`", "<>": "write `!=`", "=<": "write `<=`",
	"=>": "write `>=` to compare; in a loop, put a comma after the name, as in `list.all(x, x > 0)`",
	"≥":  "write `>=`", "≤": "write `<=`", "≠": "write `!=`", "×": "write `*`", "−": "write `-`", "–": "write `-`",
	"?.": "write `.?`", "??": "write `a.orValue(b)`", "**": "multiply instead, as in `x * x`", "^": "multiply instead, as in `x * x`",
	";": "remove it; join conditions with `&&`", "#": "start a comment with `//`",
}

func isOperatorWord(text string) bool {
	text = strings.ToLower(text)
	return text == "in" || foreign[text] != "" || misplaced[text] != ""
}

// habits finds what people bring from other languages and from word processors.
func habits(all []token) (problems []Problem) {
	whole := Range{0, all[len(all)-1].end}
	const sentenceWords = 4
	if all[0].text == "=" {
		return []Problem{{whole, "this looks like a spreadsheet formula", "leave out the `=` and write the condition alone, as in `output.years >= 3`"}}
	} else if len(all) >= sentenceWords && !slices.ContainsFunc(all[:sentenceWords], func(t token) bool { return t.kind != word || isOperatorWord(t.text) }) {
		return []Problem{{whole, "this is a sentence, not an expression",
			"write a condition, as in `input.text.quotes(output.evidence)`; what only a reader can decide goes under `judge.criteria`"}}
	}
	curly := false
	for i, t := range all {
		first, _ := utf8.DecodeRuneInString(t.text)
		afterDot := i > 0 && (all[i-1].text == "." || all[i-1].text == "?")
		switch help := foreign[strings.ToLower(t.text)]; {
		case strings.ContainsRune("“”„‘’«»", first):
			if curly = !curly; curly {
				problems = append(problems, t.problem("curly quotes do not mark text", "retype both as straight quotes: \"like this\""))
			}
		case curly:
		case t.kind == unclosed:
			problems = append(problems, t.problem("this text has no closing quote", fmt.Sprintf("end it with %c on the same line", strings.TrimLeft(t.text, "rR")[0])))
		case t.text == "${":
			problems = append(problems, t.problem("`${` does not belong here, since this is already an expression", "remove the `${` and its `}`"))
		case help != "" && (t.kind == symbol || !afterDot):
			problems = append(problems, t.problem(fmt.Sprintf("expressions have no `%s`", t.text), help))
		case t.kind == word && unicode.IsDigit(first) && strings.Count(t.text, ".") > 1:
			problems = append(problems, t.problem(fmt.Sprintf("`%s` is neither a number nor a date", t.text),
				"write a number with nothing between its thousands, as in `1000000`, and a date as `date(\"2026-11-15\")`"))
		case first != '$' && unicode.Is(unicode.Sc, first):
			problems = append(problems, t.problem("an amount has no currency sign here", fmt.Sprintf("remove the %c, and write the number alone", first)))
		case t.kind == symbol && first >= utf8.RuneSelf && !unicode.IsGraphic(first), unicode.IsSpace(first):
			problems = append(problems, t.problem(fmt.Sprintf("there is an invisible character here (%U)", first), "delete it, and type an ordinary space if one is needed"))
		case (t.kind == word || first == '`') && len(t.text) != utf8.RuneCountInString(t.text):
			name := strings.Trim(t.text, "`")
			problems = append(problems, t.problem(fmt.Sprintf("`%s` has letters that a name cannot have", name),
				fmt.Sprintf("for a field write `[%q]` with no dot before it; for text write `%[1]q`", name)))
		}
	}
	return problems
}

// misplaced is the fix for words that are fine as names but not as operators.
var misplaced = map[string]string{
	"is":       "write `== null` or `!= null`",
	"if":       "write `condition ? this : that`, or put the condition under `when`",
	"for":      "write `list.all(x, x > 0)` or `list.map(x, x.total)`",
	"contains": "write `text.contains(\"word\")`, or `\"item\" in list`",
	"matches":  "write `text.matches(\"pattern\")`",
	"like":     "write `text.contains(\"word\")` or `text.matches(\"pattern\")`",
	"between":  "write `x >= 1 && x <= 5`",
	",":        "write a list in square brackets, as in `[1, 2]`, and a number without commas, as in `1000.50`",
	":":        "a `:` goes with a `?`, as in `condition ? this : that`; for part of a list write `list.slice(0, 2)`",
	"$":        "write amounts as plain numbers, and names without a `$`",
}

// explain rewords the first complaint of cel-go's parser, which is about the token at i.
func (t *Tree) explain(complaint string, i int, atEnd bool) Problem {
	at, says := t.tokens[i], func(part string) bool { return strings.Contains(complaint, part) }
	switch {
	case says("recursion") || says("limit exceeded") && !says("recovery"):
		return Problem{Range{0, t.tokens[len(t.tokens)-1].end}, "this expression has too many parts inside one another", "name some of them under `let`"}
	case says("invalid int literal") || says("invalid uint literal") || says("invalid double literal"):
		return at.problem("this number is too large to write this way", "end a long whole number with `.0`; it stays exact")
	case says("simple name") || says("simple identifier") || says("variable name") || says("iteration variable"):
		return at.problem("a new name must come first here", "name each item and then use that name, as in `output.lines.all(line, line.total > 0)`")
	case says("math.greatest") || says("math.least"):
		return at.problem("this function needs numbers, or one list of them", "write it as in `math.greatest(output.total, 0)`")
	case says("sortBy"):
		return at.problem("`sortBy` needs a list before it", "write it as in `output.lines.sortBy(line, line.total)`")
	case at.kind == quoted && strings.Contains(at.text, `\`) && (says("token recognition") || says("escape") || says("unicode")):
		return at.problem("this text has a backslash that stands for nothing", "put an r before the opening quote to keep backslashes as they are: r"+at.text)
	case at.text[0] == '`':
		return at.problem("backticks cannot be used this way", "put text in \"double quotes\", and reach an oddly named field with `[\"its name\"]`")
	case atEnd && says("expecting ':'"):
		return t.tokens[len(t.tokens)-1].problem("a `?` has no `:` to go with it", "write `condition ? this : that`")
	case atEnd && t.tokens[len(t.tokens)-1].text == "%":
		return t.percent(len(t.tokens) - 1)
	case i > 0 && t.tokens[i-1].text == "%" && !atEnd:
		return t.percent(i - 1)
	case atEnd:
		at = t.tokens[len(t.tokens)-1]
		return at.problem(fmt.Sprintf("the expression stops after `%s`", at.text), fmt.Sprintf("finish it, or remove the `%s`", at.text))
	}
	if t.tokens[0].text == "if" {
		at = t.tokens[0]
	}
	help := misplaced[strings.ToLower(at.text)]
	switch {
	case help != "":
	case i > 0 && t.tokens[i-1].text == "." || says("reserved"):
		help = fmt.Sprintf("if that is the name of a field, write `[%q]` with no dot before it", at.text)
	case at.kind == symbol:
		help = "a value is missing before it, or it is one too many"
	default:
		help = "put an operator such as `&&` or `==` before it; text needs \"quotes\" around it"
	}
	return at.problem(fmt.Sprintf("`%s` is not expected here", at.text), help)
}

// percent explains a % at i that has no divisor after it.
func (t *Tree) percent(i int) Problem {
	amount := "20"
	if i > 0 && startsWithDigit(t.tokens[i-1].text) {
		amount = t.tokens[i-1].text
	}
	return t.tokens[i].problem("`%` is the remainder of a division, not a percent sign",
		fmt.Sprintf("for a share of 1 write `%s / 100`, and for a share of an amount `amount * %[1]s / 100`; write `%[1]s` alone only if the field counts in percent", amount))
}
