package eval

import (
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/celrules/internal/regex"
)

// pattern is a compiled regular expression.
type pattern struct {
	opaque
	*regex.Pattern
}

// PatternValue returns p as a value that the pattern functions take in place of its text.
func PatternValue(p *regex.Pattern) Value { return &pattern{Pattern: p} }

// withPattern gives run the compiled form of the second argument.
func withPattern(run func(s *State, p *pattern, text string, rest []Value) Value) implementation {
	return func(s *State, args []Value) Value {
		p, compiled := args[1].(*pattern)
		if !compiled {
			s.work(len(str(args[1])) / bytesPerStep)
			p = s.caches().patterns[str(args[1])]
		}
		if p == nil {
			made, err := regex.Compile(str(args[1]))
			if err != nil {
				s.work(regex.MostCompileSteps)
				return problemWith(1, "is given a pattern that cannot be read")
			}
			p = &pattern{Pattern: made}
			s.caches().patterns[str(args[1])] = p
			s.work(p.CompileSteps)
			s.build(p.Bytes)
		}
		return run(s, p, str(args[0]), args[2:])
	}
}

// each yields the positions of up to limit matches and of their groups.
func (p *pattern) each(s *State, text string, limit int) func(func([]int) bool) {
	return func(yield func([]int) bool) {
		s.needRoom(p.FindBytes())
		for from, lastEnd := 0, -1; from <= len(text) && limit != 0; {
			match := p.Find(text, from, s.work)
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

func group(text string, match []int, n int) string {
	if match[2*n] < 0 {
		return ""
	}
	return text[match[2*n]:match[2*n+1]]
}

// extract returns the matches, or of each its group if the pattern has one.
// A group that holds nothing is left out.
func (p *pattern) extract(s *State, text string, limit int) Value {
	found, groups := &list{}, p.Groups
	if groups > 1 {
		return problemWith(1, ManyGroups)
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
			case after != "" && int(after[0]-'0') <= min(9, p.Groups):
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
		return types.Bool(p.Matches(text, s.work))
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
