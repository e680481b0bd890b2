package eval

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"
)

const (
	maxPatternBytes = 10_000
	maxPatternSteps = 100_000
	// Up to this product of text length and pattern steps, a match ends in
	// milliseconds and need not be interruptible.
	quickMatch = 1 << 20
)

// pattern is a compiled regular expression.
type pattern struct {
	opaque
	fromStart *regexp.Regexp
	// resumed matches one character and then the pattern. A search that goes on
	// after a match starts one character early, so that ^ and \b see it.
	resumed *regexp.Regexp
	steps   int
}

// CompilePattern returns a regular expression as a value that the pattern
// functions take in place of its text.
func CompilePattern(source string) (Value, error) {
	tooLong := errors.New("it is too long")
	if len(source) > maxPatternBytes {
		return nil, tooLong
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(bad.Code.String())
	}
	p := &pattern{steps: stepsOf(tree)}
	if p.steps > maxPatternSteps {
		return nil, tooLong
	}
	if p.fromStart, err = regexp.Compile(source); err == nil {
		if p.resumed, err = regexp.Compile(`(?s:.)(` + source + `)`); err != nil {
			p.resumed, err = regexp.Compile(`(?s:.)(` + source + `\E)`) // it ends inside a \Q
		}
	}
	if err != nil {
		return nil, tooLong
	}
	return p, nil
}

// stepsOf estimates the size of a pattern's program without building it.
func stepsOf(tree *syntax.Regexp) int {
	steps := 1
	if tree.Op == syntax.OpLiteral {
		steps = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		steps += stepsOf(sub)
	}
	if tree.Op == syntax.OpRepeat {
		steps *= max(1, tree.Min, tree.Max)
	}
	return steps
}

// withPattern gives run the compiled form of the second argument.
func withPattern(run func(s *State, p *pattern, text string, rest []Value) Value) implementation {
	return func(s *State, args []Value) Value {
		p, compiled := args[1].(*pattern)
		if !compiled {
			p = s.caches().patterns[str(args[1])]
		}
		if p == nil {
			v, err := CompilePattern(str(args[1]))
			if err != nil {
				return problem("is given a pattern that cannot be read")
			}
			p = v.(*pattern)
			s.caches().patterns[str(args[1])] = p
			s.build(1024 + 4*bytesPerItem*p.steps)
		}
		// Matching with groups keeps the position of each group for each step.
		s.needRoom(p.steps * (1 + p.fromStart.NumSubexp()) * 32)
		return run(s, p, str(args[0]), args[2:])
	}
}

// meteredText feeds a match one character at a time, within the budget.
type meteredText struct {
	state *State
	steps int
	strings.Reader
}

func (m *meteredText) ReadRune() (rune, int, error) {
	m.state.work(1 + m.steps/8)
	return m.Reader.ReadRune()
}

func (p *pattern) metered(s *State, text string) *meteredText {
	return &meteredText{state: s, steps: p.steps, Reader: *strings.NewReader(text)}
}

// each yields the positions of up to limit matches and of their groups.
func (p *pattern) each(s *State, text string, limit int) func(func([]int) bool) {
	return func(yield func([]int) bool) {
		for from, lastEnd := 0, -1; from <= len(text) && limit != 0; {
			match := p.next(s, text, from)
			if match == nil {
				return
			}
			if match[1] > lastEnd { // and so is not an empty match that touches the last one
				if limit--; !yield(match) {
					return
				}
			}
			from, lastEnd = match[1], match[1]
			if match[0] == match[1] {
				_, width := utf8.DecodeRuneInString(text[from:])
				from += max(1, width)
			}
		}
	}
}

func (p *pattern) next(s *State, text string, from int) []int {
	if from == 0 {
		return p.fromStart.FindReaderSubmatchIndex(p.metered(s, text))
	}
	_, width := utf8.DecodeLastRuneInString(text[:from])
	match := p.resumed.FindReaderSubmatchIndex(p.metered(s, text[from-width:]))
	if match == nil {
		return nil
	}
	for i := range match {
		if match[i] >= 0 {
			match[i] += from - width
		}
	}
	return match[2:]
}

func group(text string, match []int, n int) string {
	if match[2*n] < 0 {
		return ""
	}
	return text[match[2*n]:match[2*n+1]]
}

// extract returns the matches, or of each its group if the pattern has one.
// A group that holds nothing is left out.
func (p *pattern) extract(s *State, text string, limit int) Value {
	found, groups := &list{}, p.fromStart.NumSubexp()
	if groups > 1 {
		return problem(ManyGroups)
	}
	for match := range p.each(s, text, limit) {
		if part := group(text, match, groups); part != "" || groups == 0 {
			found.add(s, types.String(part))
		}
	}
	return found
}

// ManyGroups completes a sentence about a call that cannot tell which group to extract.
const ManyGroups = "is given a pattern with more than one group"

// Groups returns the number of groups in a compiled pattern.
func Groups(compiled Value) int { return compiled.(*pattern).fromStart.NumSubexp() }

func replaceMatches(s *State, p *pattern, text string, rest []Value) Value {
	result, copied := builder{state: s}, 0
	for match := range p.each(s, text, atMost(len(text)+1, rest[1:])) {
		result.write(text[copied:match[0]])
		copied = match[1]
		for replacement := str(rest[0]); replacement != ""; {
			before, after, found := strings.Cut(replacement, `\`)
			result.write(before)
			switch {
			case !found:
				replacement = ""
				continue
			case strings.HasPrefix(after, `\`):
				result.write(`\`)
			case after != "" && int(after[0]-'0') <= min(9, p.fromStart.NumSubexp()):
				result.write(group(text, match, int(after[0]-'0')))
			default:
				return problem("has a backslash in its replacement that names no group of the pattern")
			}
			replacement = after[1:]
		}
	}
	result.write(text[copied:])
	return result.value()
}

func (l library) addPatterns() {
	l.add("matches", `output.sku.matches(r"^A-\d+$")`, givesBool, withPattern(func(s *State, p *pattern, text string, _ []Value) Value {
		if work := len(text) * p.steps; work <= quickMatch {
			s.work(work / 8)
			return types.Bool(p.fromStart.MatchString(text))
		}
		return types.Bool(p.fromStart.MatchReader(p.metered(s, text)))
	}), Text, Text)
	l.add("regex.extract", `regex.extract(input.email, r"A-\d+")`, givesText, withPattern(func(s *State, p *pattern, text string, _ []Value) Value {
		found := p.extract(s, text, 1)
		if KindOf(found) != List {
			return found
		}
		return firstItem(s, []Value{found})
	}), Text, Text)
	l.add("regex.extractAll", `regex.extractAll(input.email, r"A-\d+")`, gives(ListOf(TextShape)), withPattern(func(s *State, p *pattern, text string, _ []Value) Value {
		return p.extract(s, text, -1)
	}), Text, Text)
	l.add("regex.replace", `regex.replace(output.phone, r"\D", "")`, givesText, withPattern(replaceMatches), Text, Text, Text)
	l.add("regex.replace", "", givesText, withPattern(replaceMatches), Text, Text, Text, Number)
}
