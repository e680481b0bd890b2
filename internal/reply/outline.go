package reply

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// outline is what Lists keeps of an array or object, which may break off anywhere.
type outline struct {
	source string
	step   string // its name or index in what holds it
	rank   int    // how many distinct entries come before it, in a list
	// heading is a hash of the scalars before an object's first array or object, such as an order's number.
	heading   uint64
	parts     []*outline          // the arrays and objects in it, less repeated entries
	byStep    map[string]*outline // a list's by rank
	byHeading map[uint64]*outline // a list's; nil where several share one

	isList   bool
	distinct int    // complete entries
	first    uint64 // the hash of the first
}

func (o *outline) add(part *outline) {
	if o.parts = append(o.parts, part); o.byStep == nil {
		o.byStep, o.byHeading = map[string]*outline{}, map[uint64]*outline{}
	}
	if !o.isList {
		o.byStep[part.step] = part
		return
	}
	o.byStep[strconv.Itoa(part.rank)] = part
	if _, shared := o.byHeading[part.heading]; shared || part.heading == 0 {
		o.byHeading[part.heading] = nil
	} else {
		o.byHeading[part.heading] = part
	}
}

var seed = maphash.MakeSeed()

// outlineOf reads the JSON of a span, or as much of it as there is.
func outlineOf(source string) *outline {
	r := outliner{rest: source}
	if o, _, _ := r.value(); o != nil {
		return o
	}
	return absent
}

type outliner struct{ rest string }

// more moves to the next name or value. It reports false at a closing bracket or the end.
func (r *outliner) more() bool {
	r.rest = strings.TrimLeft(r.rest, " \t\r\n,:")
	return r.rest != "" && r.rest[0] != ']' && r.rest[0] != '}'
}

// value reads a value. Only an array or object has an outline.
func (r *outliner) value() (o *outline, hash uint64, complete bool) {
	source := r.rest
	if source[0] != '[' && source[0] != '{' {
		text, complete := r.scalar()
		return nil, maphash.String(seed, text), complete
	}
	o, r.rest = &outline{isList: source[0] == '['}, source[1:]
	if o.isList {
		hash = r.entries(o)
	} else {
		hash = r.members(o)
	}
	if complete = r.rest != ""; complete {
		r.rest = r.rest[1:]
	}
	o.source = source[:len(source)-len(r.rest)]
	return o, hash, complete
}

// scalar returns a literal as written, or the text of a string.
func (r *outliner) scalar() (text string, complete bool) {
	size := scalarSize(r.rest)
	text, r.rest = r.rest[:size], r.rest[size:]
	if size == 0 {
		r.rest = ""
	} else if value, err := jsonval.Parse(text); text[0] == '"' && err == nil {
		return value.Text(), true
	}
	return text, r.rest != "" // a number at the very end may have had more digits
}

func (r *outliner) entries(list *outline) (hash uint64) {
	seen := map[uint64]bool{}
	for index := 0; r.more(); index++ {
		entry, entryHash, complete := r.value()
		hash = maphash.Comparable(seed, [2]uint64{hash, entryHash})
		startsAlike := func(earlier *outline) bool { return strings.HasPrefix(earlier.source, entry.source) }
		if complete && seen[entryHash] || !complete && (entry == nil || slices.ContainsFunc(list.parts, startsAlike)) {
			continue
		}
		if entry != nil {
			entry.step, entry.rank = strconv.Itoa(index), list.distinct
			list.add(entry)
		}
		if complete {
			if list.distinct == 0 {
				list.first = entryHash
			}
			seen[entryHash] = true
			list.distinct++
		}
	}
	return hash
}

// members returns a hash that does not depend on their order.
func (r *outliner) members(object *outline) (hash uint64) {
	for r.more() {
		name, _ := r.scalar()
		if !r.more() {
			break
		}
		member, memberHash, _ := r.value()
		hash += maphash.Comparable(seed, [2]uint64{maphash.String(seed, name), memberHash})
		if member != nil {
			member.step = name
			object.add(member)
		} else if len(object.parts) == 0 {
			object.heading = hash
		}
	}
	return hash
}
