package eval

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// object is a JSON object read in place, or the members that an expression built.
type object struct {
	opaque
	json  []jsonval.Member
	shape *schema.Shape
	more  *objectExtras // nil for a small JSON object, the common case
	isRow bool          // of a table
}

type objectExtras struct {
	names     []string
	values    []Value
	positions map[string]int // made on demand
}

func newObject() *object { return &object{more: &objectExtras{}} }

func (o *object) len() int {
	if o.shape != nil {
		return len(o.json)
	}
	return len(o.more.names)
}

func (o *object) name(i int) string {
	if o.shape != nil {
		return o.json[i].Name
	}
	return o.more.names[i]
}

func (o *object) at(s *State, i int) Value {
	if o.shape == nil {
		return o.more.values[i]
	}
	s.work(1 + len(o.shape.Fields)/8)
	return s.wrap(o.json[i].Value, MemberShape(o.shape, o.json[i].Name))
}

// MemberShape returns the shape of an object's member, as far as it is known.
func MemberShape(of *schema.Shape, name string) *schema.Shape {
	return cmp.Or(of.Member(name), schema.Anything)
}

func (o *object) find(s *State, name string) (int, bool) {
	if o.more == nil {
		for i := range o.json {
			if o.json[i].Name == name {
				return i, true
			}
		}
		return 0, false
	}
	s.work(1 + len(name)/bytesPerStep)
	size := o.len()
	if size <= smallContainer {
		i := slices.Index(o.more.names, name)
		return i, i >= 0
	}
	if o.more.positions == nil {
		o.more.positions = map[string]int{}
	}
	for i := len(o.more.positions); i < size; i++ {
		s.build(bytesPerItem)
		o.more.positions[o.name(i)] = i
	}
	i, found := o.more.positions[name]
	return i, found
}

// get returns a member, or null if it is absent.
func (o *object) get(s *State, name string) Value {
	if i, found := o.find(s, name); found {
		return o.at(s, i)
	}
	return types.NullValue
}

// put adds a member to an object that is still being built, and returns it.
func (o *object) put(s *State, key, value Value) Value {
	name := s.text(key)
	if _, found := o.find(s, name); found {
		return problem("uses the same key twice")
	}
	s.build(2 * bytesPerItem)
	o.more.names, o.more.values = append(o.more.names, name), append(o.more.values, value)
	return o
}
