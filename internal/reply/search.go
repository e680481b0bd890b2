package reply

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// maxPieces is how many separate would-be values a reply may hold. A model
// stuck in a loop writes millions, and each would cost a parse.
const maxPieces = 10_000

// searcher walks a reply once from left to right, and never goes back.
type searcher struct {
	text   string
	want   Want
	at     int
	pieces int // spans and scalars read
	blocks
	findings
}

// findings is what has been seen outside reasoning.
type findings struct {
	answer, other candidate // of a wanted type, and of any other
	wrapped       bool      // a value of another type holds one of a wanted type
	problem       *Problem  // the first; only the end of a reasoning block clears it
	repairs       repair
	longest       string // the JSON of the longest span, whole or not
	words         []byte // the prose

	midLine    bool // something other than packaging precedes on this line
	inFence    bool
	lastProse  byte // the latest byte of prose, a space if a value came after it, or 0 if there is none
	proseSince bool // words have followed the answer
	brackets   int  // open brackets of the prose
	enclosing  int  // how many of them were open at the answer
}

type candidate struct {
	value       jsonval.Value
	source      string // as written
	wordsBefore int    // bytes of prose
	count       int
	// clear is false for a value that may be just part of a sentence, such as
	// {} or [1]. That is enough to contradict an answer, but not to be one.
	clear bool
	// bare is true for a scalar outside a fence, which later words may qualify.
	bare bool
}

func scan(text string, want Want) searcher {
	s := searcher{text: text, want: want, at: spelledOutSize(text)}
	if s.at > 0 {
		s.repairs = droppedReasoning
	}
	for s.at < len(text) && s.pieces <= maxPieces {
		s.step()
	}
	return s
}

// search finds the answer in a text that is not plain JSON.
func search(text string, want Want) (candidate, repair, *Problem) {
	s := scan(text, want)
	switch {
	case s.pieces > maxPieces:
		return candidate{}, 0, &Problem{Message: fmt.Sprintf(scattered, maxPieces)}
	case s.problem != nil:
		return candidate{}, 0, s.problem
	case s.answer.count > 0 && s.proseSince && s.lastProse == ':':
		return candidate{}, 0, &Problem{Message: dangling}
	case s.repairs&droppedElision != 0:
		return candidate{}, 0, &Problem{Message: elided}
	case s.answer.clear && (!s.answer.bare || !s.proseSince):
		if at := s.answer.wordsBefore; disowns(string(s.words[:at]), string(s.words[at:]), s.answer.value) {
			return candidate{}, 0, &Problem{Message: disowned}
		}
		return s.answer, s.repairs, nil
	case s.answer.count == 0 && s.other.count == 1 && s.other.clear:
		return s.other, s.repairs, nil
	case s.lastProse != 0 || s.answer.count+s.other.count > 0:
		return candidate{}, 0, &Problem{Message: noJSON}
	case s.repairs&droppedReasoning != 0:
		return candidate{}, 0, &Problem{Empty: true, Message: onlyReasoning}
	default:
		return candidate{}, 0, &Problem{Empty: true, Message: blank}
	}
}

func (s *searcher) step() {
	rest := s.text[s.at:]
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case isBlank(r):
		s.midLine = s.midLine && r != '\n'
		if len(s.words) > 0 {
			s.words = append(s.words, rest[:size]...)
		}
		s.at += size
	case s.reasoning(rest), s.packaging(rest), s.lineOfData(rest):
	case (r == '{' || r == '[' || r == '}' || r == ']') && isMention(s.text, s.at, s.at+1):
		s.prose(size)
	case r == '{' || r == '[':
		s.container(rest)
	case r == '}' || r == ']':
		s.closer(rest)
	default:
		s.prose(size)
	}
}

func (s *searcher) fail(message string) {
	if s.problem == nil {
		s.problem = &Problem{Message: message}
	}
}

func (s *searcher) prose(size int) {
	s.words = append(s.words, s.text[s.at:s.at+size]...)
	s.at += size
	s.lastProse, s.midLine = s.text[s.at-1], true
	s.proseSince = s.proseSince || size > 1 || strings.IndexByte(leftovers, s.lastProse) < 0
	s.repairs |= droppedText
}

// reasoning passes over a marker, and over the block that it opens.
func (s *searcher) reasoning(rest string) bool {
	m := markerAt(rest)
	size := m.size
	switch {
	case size == 0:
		return false
	case isMention(s.text, s.at, s.at+size):
		s.prose(size)
		return true
	case m.role == opensReasoning:
		after, closed, isBlock := s.skip(rest, m)
		if !isBlock {
			return false
		}
		if size = len(rest) - len(after); !closed {
			s.findings = findings{}
		}
	case !m.endsReasoning():
		s.at += size
		s.repairs |= droppedText
		return true
	case s.repairs&droppedReasoning != 0:
		// Either the reasoning went on, or this is quoted from the input.
		// So a value before it is no answer, but still contradicts another.
		s.answer.clear, s.other.clear = false, false
	case s.problem != nil && s.midLine && !endsLine(rest[size:]):
		return false // it may stand in a string of the broken value
	default:
		s.findings = findings{}
	}
	s.at += size
	s.repairs |= droppedReasoning
	return true
}

// packaging passes over a code fence with its label, or a tag such as <answer>.
func (s *searcher) packaging(rest string) bool {
	if size := fenceSize(rest); size > 0 {
		s.at += size
		s.inFence, s.midLine = !s.inFence, false
		s.repairs |= droppedFence
		return true
	}
	size := markupSize(rest)
	if size > 0 {
		s.at += size
		s.repairs |= droppedText
	}
	return size > 0
}

// lineOfData reads a scalar that has a line to itself, and notices a member that has no object.
func (s *searcher) lineOfData(rest string) bool {
	if s.midLine {
		return false
	}
	size := scalarSize(rest)
	if size == 0 {
		return false
	}
	if rest[0] == '"' && valueFollowsName(rest[size:]) {
		s.fail(fragment)
	}
	if !endsLine(rest[size:]) {
		return false
	}
	s.pieces++
	value, err := jsonval.Parse(rest[:size])
	if err != nil {
		if s.problem == nil && (errors.Is(err, jsonval.ErrNumberRange) || s.want.Types&schema.String != 0 && isBadEscape(rest, err)) {
			s.problem = unusable(rest[:size], err)
		}
		return false
	}
	introduced := s.lastProse == 0 || s.lastProse == ':'
	s.offer(candidate{value: value, source: rest[:size], clear: s.inFence || introduced, bare: !s.inFence})
	s.at += size
	return true
}

// container reads what starts at an opening bracket: a value, a broken value or prose.
func (s *searcher) container(rest string) {
	s.pieces++
	found := readSpan(rest)
	before, source, after := s.text[:s.at], rest[:found.size], rest[found.size:]
	if len(found.json) > len(s.longest) {
		s.longest = found.json
	}
	if s.problem != nil {
		s.prose(found.size)
		return
	}
	if found.open == 0 {
		value, err := jsonval.Parse(found.json)
		if err == nil {
			s.value(value, found, before, source, after)
			return
		}
		if !errors.Is(err, jsonval.ErrMalformed) {
			s.problem = unusable(found.json, err)
			return
		}
	}
	if found.tooDeep || isAttempt(source, after, found.open > 0, s.want.Types&schema.Array != 0) {
		s.problem = broken(found, after)
	}
	s.brackets += found.open
	s.prose(found.size)
}

// broken explains a span that was meant as JSON and is not.
func broken(found span, after string) *Problem {
	source := found.json
	if found.open > 0 && fenceSize(after) == 0 {
		source += after[:min(len(after), clipBytes)]
	}
	if _, err := jsonval.Parse(source); err != nil {
		return unusable(source, err)
	}
	return &Problem{Message: noJSON}
}

// value weighs a well-formed array or object by what stands around it.
func (s *searcher) value(value jsonval.Value, found span, before, source, after string) {
	slight := isSlight(value)
	inSentence := s.midLine && !introduces(before) || !endsSentence(after)
	citation := slight && len(value.Items()) > 0 && (s.midLine || inSentence)
	if (slight || len(value.Items()) == 1) && isNotation(before, source, after, s.midLine) || citation && !s.want.admitsListOfNumbers() {
		s.prose(found.size)
		return
	}
	if s.want.admitsWithin(value) {
		switch {
		case strings.HasSuffix(before, `"`) && strings.HasPrefix(after, `"`):
			s.fail(quoted)
		case followsName(before), s.brackets > 0 && s.lastProse == ',', dataFollows(after):
			s.fail(fragment)
		}
	}
	if s.want.admits(value) {
		s.repairs |= found.repairs
	}
	s.offer(candidate{value: value, source: source, clear: !slight || !inSentence})
	s.at += found.size
	s.midLine, s.lastProse = true, min(s.lastProse, ' ')
}

func (s *searcher) offer(c candidate) {
	switch {
	case !s.want.admits(c.value):
		c.count = s.other.count + 1
		s.other = c
		s.wrapped = s.wrapped || s.want.admitsWithin(c.value)
	case s.answer.count == 0:
		s.answer, s.answer.count, s.answer.wordsBefore = c, 1, len(s.words)
		s.proseSince, s.enclosing = false, s.brackets
	case s.answer.value.Equal(c.value):
		s.answer.clear = s.answer.clear || c.clear
		s.repairs |= droppedRepeat
	default:
		s.fail(rivals)
	}
	if s.answer.count > 0 && s.other.count > 0 {
		s.repairs |= droppedText
		if s.wrapped { // an answer in the wrong wrapping still contradicts another
			s.fail(rivals)
		}
	}
}

// closer weighs a closing bracket outside any value. Straight after the
// answer it is a leftover. Further on it may be the answer's true end, and
// what looked like the answer a part that an unescaped quote cut short.
func (s *searcher) closer(rest string) {
	if s.brackets > 0 {
		s.brackets--
		if s.brackets < s.enclosing {
			s.fail(fragment)
		}
	} else if s.answer.count > 0 && s.proseSince && (s.lastProse == '"' || endsLine(rest[1:])) {
		s.fail(fragment)
	}
	s.prose(1)
}
