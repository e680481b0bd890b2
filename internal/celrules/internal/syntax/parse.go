// Package syntax parses CEL with cel-go, and explains in plain words what does not parse.
package syntax

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
)

const (
	maxBytes = 100_000
	maxDepth = 100
)

// Range is a range of bytes in an expression.
type Range struct{ From, To int }

// Problem is a mistake in an expression.
type Problem struct {
	Range
	Message, Help string
}

// Tree is a parsed expression, with its macros expanded into loops.
type Tree struct {
	Root       ast.Expr
	info       *ast.SourceInfo
	tokens     []token
	characters []int // where each token starts, counted as cel-go does
	partners   []int // of each bracket the other one, and of other tokens themselves
}

var celParser = sync.OnceValue(func() *parser.Parser {
	// Since absent is the same as null, has() is an ordinary function here.
	macros := slices.DeleteFunc(eval.Standard().Macros(), func(m parser.Macro) bool { return m.Function() == "has" })
	p, err := parser.NewParser(parser.Macros(macros...), parser.EnableOptionalSyntax(true),
		parser.MaxRecursionDepth(maxDepth), parser.ErrorRecoveryLimit(1))
	if err != nil {
		panic(err) // the options are fixed
	}
	return p
})

// Parse returns the tree of an expression, or its problems.
func Parse(source string) (*Tree, []Problem) {
	whole := Range{0, len(source)}
	if len(source) > maxBytes {
		return nil, []Problem{{whole, "this expression is longer than 100,000 characters", "name its parts under `let`, and pass long lists in as context"}}
	}
	t := &Tree{tokens: slices.Collect(tokens(source))}
	if len(t.tokens) == 0 {
		return nil, []Problem{{whole, "the expression is empty", "write an expression here, or remove it"}}
	}
	characters, last := 0, 0
	for _, token := range t.tokens {
		characters += utf8.RuneCountInString(source[last:token.start])
		t.characters, last = append(t.characters, characters), token.start
	}
	problems := habits(t.tokens)
	if !slices.ContainsFunc(t.tokens, func(t token) bool { return t.kind == unclosed }) {
		problems = append(problems, t.pairBrackets()...)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	text := common.NewTextSource(source)
	parsed, errs := celParser().Parse(text)
	if failures := errs.GetErrors(); len(failures) > 0 {
		offset, _ := text.LocationOffset(failures[0].Location)
		atEnd := int(offset) >= utf8.RuneCountInString(source) || strings.Contains(failures[0].Message, "input '<EOF>'")
		return nil, []Problem{t.explain(failures[0].Message, t.tokenAt(offset), atEnd)}
	}
	t.Root, t.info = parsed.Expr(), parsed.SourceInfo()
	return t, nil
}

func (t *Tree) pairBrackets() []Problem {
	const opening, closing = "([{", ")]}"
	var open []int
	for i, token := range t.tokens {
		t.partners = append(t.partners, i)
		if token.kind != symbol {
			continue
		}
		if token.text == "${" || strings.Contains(opening, token.text) {
			open = append(open, i)
		} else if pair := strings.Index(closing, token.text); pair >= 0 {
			if len(open) == 0 {
				return []Problem{token.problem(fmt.Sprintf("this `%s` closes nothing", token.text),
					fmt.Sprintf("remove it, or add a `%c` before it", opening[pair]))}
			}
			opener := open[len(open)-1]
			if !strings.HasSuffix(t.tokens[opener].text, opening[pair:pair+1]) {
				break
			}
			t.partners[i], t.partners[opener], open = opener, i, open[:len(open)-1]
		}
	}
	if len(open) == 0 {
		return nil
	}
	token := t.tokens[open[len(open)-1]]
	return []Problem{token.problem(fmt.Sprintf("this `%s` is never closed", token.text),
		fmt.Sprintf("add the matching `%c`", closing[strings.IndexByte(opening, token.text[len(token.text)-1])]))}
}

func (t *Tree) tokenAt(character int32) int {
	return max(0, sort.SearchInts(t.characters, int(character)+1)-1)
}

// Name returns the token that names a node: a variable, field, function,
// operator or literal.
func (t *Tree) Name(id int64) Range {
	offsets, _ := t.info.GetOffsetRange(id)
	i := t.tokenAt(offsets.Start)
	switch text := t.tokens[i].text; {
	case text == "(" && i > 0:
		i--
	case text == "." && i+1 < len(t.tokens):
		i++
	}
	return Range{t.tokens[i].start, t.tokens[i].end}
}

// Number returns the digits of a number literal, which cel-go would round, and their place.
func (t *Tree) Number(id int64) (string, Range) {
	offsets, _ := t.info.GetOffsetRange(id)
	i := t.tokenAt(offsets.Start)
	first := t.tokens[i]
	if first.text == "-" {
		return "-" + t.tokens[i+1].text, Range{first.start, t.tokens[i+1].end}
	}
	return first.text, Range{first.start, first.end}
}

// Extent returns the source of a node, given that of its operands.
func (t *Tree) Extent(e ast.Expr, operands ...Range) Range {
	whole := t.Name(e.ID())
	for _, operand := range operands {
		whole = Range{min(whole.From, operand.From), max(whole.To, operand.To)}
	}
	first := sort.Search(len(t.tokens), func(i int) bool { return t.tokens[i].start >= whole.From })
	last := sort.Search(len(t.tokens), func(i int) bool { return t.tokens[i].end >= whole.To })
	if last+1 < len(t.tokens) && t.tokens[last+1].text == "(" { // a call with no arguments
		last++
	}
	for first >= 2 && t.tokens[first-1].text == "." { // math.abs
		first -= 2
	}
	for _, partner := range t.partners[first : last+1] {
		first, last = min(first, partner), max(last, partner)
	}
	return Range{t.tokens[first].start, t.tokens[last].end}
}
