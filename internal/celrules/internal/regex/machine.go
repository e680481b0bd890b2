package regex

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// thread is one way of matching that is still open.
type thread struct {
	at    *syntax.Inst
	start int
	marks []int // where its groups start and end; shared, so never changed
}

// machine follows every way of matching at once, a character at a time, so
// that no text makes it go back.
type machine struct {
	program       *syntax.Prog
	current, next []thread // in order of preference
	reached       []int    // for each instruction, the last round in which a thread came to it
	round         int
	visits        int

	offset        int
	before, after rune // around offset; -1 at an end of the text
}

// run returns the marks of the first match. With no blank marks to fill in, any match will do.
func (p *Pattern) run(text string, from int, blank []int, work func(int)) (found []int) {
	m, _ := p.machines.Get().(*machine)
	if m == nil {
		m = &machine{program: p.program, reached: make([]int, len(p.program.Inst))}
	}
	defer p.machines.Put(m)
	m.next, m.visits = m.next[:0], 0
	work(3)
	for width := m.moveTo(text, from); ; {
		if len(m.next) == 0 {
			if found != nil || p.anchored && m.offset > 0 {
				return found
			}
			if p.prefix != "" {
				skipped := strings.Index(text[m.offset:], p.prefix)
				if skipped < 0 {
					work((len(text) - m.offset) / 256)
					return nil
				}
				work(skipped / 256)
				width = m.moveTo(text, m.offset+skipped)
			}
		}
		if found == nil {
			m.follow(uint32(p.program.Start), m.offset, blank)
		}
		m.current, m.next = m.next, m.current[:0]
		end, r, last := m.offset, m.after, width == 0
		width = m.moveTo(text, end+width)
		for _, t := range m.current {
			if t.at.Op == syntax.InstMatch {
				if found = append([]int{}, t.marks...); blank == nil {
					return found
				}
				found[0], found[1] = t.start, end
				break // the threads after it are less preferred
			}
			if !last && accepts(t.at, r) {
				m.follow(t.at.Out, t.start, t.marks)
			}
		}
		const visitsPerStep = 4
		m.visits += 1 + len(m.current)
		work(m.visits / visitsPerStep)
		if m.visits %= visitsPerStep; last {
			return found
		}
	}
}

// moveTo starts a round at an offset, and returns the width of the character there.
func (m *machine) moveTo(text string, offset int) (width int) {
	m.round++
	m.offset, m.before, m.after = offset, -1, -1
	if offset > 0 {
		m.before, _ = utf8.DecodeLastRuneInString(text[:offset])
	}
	if offset < len(text) {
		m.after, width = utf8.DecodeRuneInString(text[offset:])
	}
	return width
}

// follow adds the threads that an instruction leads to without reading a character.
func (m *machine) follow(pc uint32, start int, marks []int) {
	for m.reached[pc] != m.round {
		m.reached[pc] = m.round
		m.visits++
		inst := &m.program.Inst[pc]
		switch pc = inst.Out; inst.Op {
		case syntax.InstFail:
			return
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			m.follow(inst.Out, start, marks)
			pc = inst.Arg
		case syntax.InstCapture:
			marks = m.mark(marks, int(inst.Arg))
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^between(m.before, m.after) != 0 {
				return
			}
		default:
			m.next = append(m.next, thread{inst, start, marks})
			return
		}
	}
}

// mark returns marks with the current offset in one place.
func (m *machine) mark(marks []int, place int) []int {
	if marks == nil {
		return nil
	}
	m.visits += 4 + len(marks)/4
	marks = slices.Clone(marks)
	marks[place] = m.offset
	return marks
}

func accepts(inst *syntax.Inst, r rune) bool {
	switch inst.Op {
	case syntax.InstRune1:
		return r == inst.Rune[0]
	case syntax.InstRuneAny:
		return true
	case syntax.InstRuneAnyNotNL:
		return r != '\n'
	default:
		return inst.MatchRune(r)
	}
}
