// Package regex runs RE2 patterns as rules need them. Package regexp cannot:
// its \b knows only A to Z, and it does not say how much work a match is.
// Parsing and compiling are still regexp/syntax's.
package regex

import (
	"errors"
	"regexp/syntax"
	"slices"
	"sync"
)

const (
	maxBytes = 10_000
	// maxWidened is room for some hundreds of \w.
	maxWidened      = 2 << 20
	maxInstructions = 100_000

	// MostCompileSteps is what a pattern that is refused may have cost.
	MostCompileSteps = 20_000
)

// Pattern is a compiled pattern. It is safe for concurrent use. Work is
// counted in steps of about 20 ns.
type Pattern struct {
	Groups       int
	CompileSteps int
	Bytes        int // that it holds

	program  *syntax.Prog
	prefix   string // that every match starts with
	anchored bool   // at the start of the text
	machines sync.Pool
}

// Compile reads a pattern. An error is in plain words and does not quote it.
func Compile(source string) (*Pattern, error) {
	tooLong := errors.New("it is too long")
	if len(source) > maxBytes {
		return nil, tooLong
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(bad.Code.String())
	}
	widened := widen(source)
	if sizeOf(tree) > maxInstructions || len(widened) > maxWidened {
		return nil, tooLong
	}
	if widened != source {
		if tree, err = syntax.Parse(widened, syntax.Perl); err != nil {
			return nil, tooLong
		}
	}
	p := &Pattern{Groups: tree.MaxCap()}
	if p.program, err = syntax.Compile(tree.Simplify()); err != nil {
		return nil, tooLong
	}
	p.prefix, _ = p.program.Prefix()
	p.anchored = p.program.StartCond()&syntax.EmptyBeginText != 0
	p.CompileSteps = 100 + 4*len(widened) + 8*len(p.program.Inst)
	p.Bytes = 1024 + len(widened) + 128*len(p.program.Inst)
	return p, nil
}

// sizeOf estimates the size of a pattern's program without building it.
func sizeOf(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += sizeOf(sub)
	}
	if tree.Op == syntax.OpRepeat {
		size *= max(1, tree.Min, tree.Max)
	}
	return size
}

// MatchesAnything reports whether the pattern is certain to match every text, as `a*` does.
func (p *Pattern) MatchesAnything() bool {
	looksAround := slices.ContainsFunc(p.program.Inst, func(i syntax.Inst) bool { return i.Op == syntax.InstEmptyWidth })
	return !looksAround && p.Matches("", func(int) {})
}

// Matches reports whether the pattern matches anywhere in text. It tells work
// of its steps as it goes, and work may panic to end it.
func (p *Pattern) Matches(text string, work func(steps int)) bool {
	return p.run(text, 0, nil, work) != nil
}

// Find returns the offsets of the first match that starts at or after from,
// and then those of its groups, as package regexp does. It is nil if there is none.
func (p *Pattern) Find(text string, from int, work func(steps int)) []int {
	return p.run(text, from, slices.Repeat([]int{-1}, 2+2*p.Groups), work)
}

// FindBytes is the most memory that Find takes.
func (p *Pattern) FindBytes() int { return len(p.program.Inst) * (1 + p.Groups) * 32 }
