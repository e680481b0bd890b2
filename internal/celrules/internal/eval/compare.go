package eval

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/google/cel-go/common/types"
)

// compare orders two values, if they are of a kind that has an order.
func (s *State) compare(a, b Value) (order int, ok bool) {
	switch a := a.(type) {
	case *number:
		if b, ok := b.(*number); ok {
			s.weigh(a.Number, b.Number)
			return a.Cmp(b.Number), true
		}
	case types.Bool:
		if b, ok := b.(types.Bool); ok {
			return int(a.Compare(b).(types.Int)), true
		}
	case types.Duration:
		b, ok := b.(types.Duration)
		return cmp.Compare(a.Duration, b.Duration), ok
	case types.String:
		if b, ok := b.(types.String); ok {
			s.work(min(len(a), len(b)) / scanBytesPerStep)
			return cmp.Compare(a, b), true
		}
	}
	if KindOf(a) != Date && KindOf(b) != Date {
		return 0, false
	}
	// Where no schema says that a field is a date, it arrives as text.
	s.work(4)
	x, xOK := asDate(a)
	y, yOK := asDate(b)
	if x.wholeDay || y.wholeDay {
		x, y = s.localDay(x), s.localDay(y)
	}
	return x.time.Compare(y.time), xOK && yOK
}

func (s *State) equal(a, b Value) bool {
	if s.metSpelled && KindOf(a)&KindOf(b)&Text != 0 && KindOf(a)|KindOf(b) != Text {
		both := s.forOrdering([]Value{a, b})
		a, b = both[0], both[1]
	}
	a, b = meaningOf(a), meaningOf(b)
	if order, ok := s.compare(a, b); ok {
		return order == 0
	}
	switch kind := KindOf(a); {
	case kind != KindOf(b), kind == List && Len(a) != Len(b):
		return false
	case kind == Null:
		return true
	default:
		return s.eitherWay(func(by keying) bool { return s.key(a, by) == s.key(b, by) })
	}
}

// keying is how a key takes a value that is both text and a number or date.
type keying int

const (
	byMeaning keying = iota
	byText
	keyings
)

func (s *State) eitherWay(same func(keying) bool) bool {
	return same(byMeaning) || s.metSpelled && same(byText)
}

// key returns text that is the same for equal values only.
func (s *State) key(v Value, by keying) string { return string(s.appendKey(nil, v, by)) }

func (s *State) appendKey(key []byte, v Value, by keying) []byte {
	s.work(3)
	switch v := v.(type) {
	case *list:
		key = append(key, '[')
		for _, item := range v.all(s) {
			key = s.appendKey(key, item, by)
		}
		return append(key, ']')
	case *object:
		s.needRoom(bytesPerItem * v.len())
		order := make([]int, v.len())
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(i, j int) int {
			s.work(1)
			return cmp.Compare(v.name(i), v.name(j))
		})
		key = append(key, '{')
		for _, i := range order {
			if member := v.at(s, i); KindOf(member) != Null { // which is the same as absent
				key = s.appendKey(s.appendTagged(key, 't', v.name(i)), member, by)
			}
		}
		return append(key, '}')
	case *spelled:
		if by == byText {
			return s.appendTagged(key, 't', v.json.Text())
		}
		return s.appendKey(key, v.meaning, by)
	case *absent:
		return s.appendKey(key, types.NullValue, by)
	case *number:
		s.weigh(v.Number)
		s.work(stepsToWrite(v.Number))
		return s.appendTagged(key, 'n', v.Key())
	case types.String:
		return s.appendTagged(key, 't', string(v))
	case date: // equal to the text that spells it
		s.work(5)
		if v.wholeDay {
			return s.appendTagged(key, 't', v.time.Format(time.DateOnly))
		}
		return s.appendTagged(key, 't', v.time.UTC().Format(time.RFC3339Nano))
	default:
		return s.appendTagged(key, 'v', s.text(v))
	}
}

func (s *State) appendTagged(key []byte, tag byte, text string) []byte {
	s.needRoom(6 * (len(key) + len(text))) // a growing buffer leaves copies behind
	s.work(len(text) / bytesPerStep)
	return append(binary.AppendUvarint(append(key, tag), uint64(len(text))), text...)
}

// counts returns how often each item occurs, by key.
func (l *list) counts(s *State, by keying) map[string]int {
	if l.keys[by] == nil {
		keys := map[string]int{}
		for _, item := range l.all(s) {
			key := s.key(item, by)
			s.build(bytesPerItem + len(key))
			s.work(4)
			keys[key]++
			l.forms |= formOf(item)
		}
		l.keys[by] = keys
	}
	return l.keys[by]
}

// contains scans a small list, and any list the first time. After that an
// index keeps a search inside a loop from being quadratic.
func (l *list) contains(s *State, v Value) bool {
	if l.len() > smallContainer {
		if l.searched {
			found := s.eitherWay(func(by keying) bool { return l.counts(s, by)[s.key(v, by)] > 0 })
			if found || !(l.forms | formOf(v)).mixed() {
				return found
			}
		}
		l.searched = true
	}
	for _, item := range l.all(s) {
		if s.equal(item, v) {
			return true
		}
	}
	return false
}

// dateForms is a set of the forms that a date can take. Dates of two forms
// can be equal though their keys differ, as a day and a moment in it are.
type dateForms uint8

const (
	asText dateForms = 1 << iota
	asDay
	asMoment
)

func (f dateForms) mixed() bool { return f&(f-1) != 0 }

func formOf(v Value) dateForms {
	switch v := meaningOf(v).(type) {
	case types.String:
		return asText
	case date:
		if v.wholeDay {
			return asDay
		}
		return asMoment
	default:
		return 0
	}
}
