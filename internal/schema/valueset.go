package schema

import (
	"hash/maphash"
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
)

// valueSet holds JSON values by their digest.
type valueSet map[uint64][]jsonval.Value

func (s valueSet) has(v jsonval.Value) bool { return slices.ContainsFunc(s[digest(v)], v.Equal) }

// add reports whether v is new.
func (s valueSet) add(v jsonval.Value) bool {
	key := digest(v)
	if slices.ContainsFunc(s[key], v.Equal) {
		return false
	}
	s[key] = append(s[key], v)
	return true
}

var digestSeed = maphash.MakeSeed()

// digest is the same for equal values, however their numbers are spelled and their members ordered.
func digest(v jsonval.Value) uint64 {
	text, inner := v.Text(), uint64(0)
	if v.Kind() == jsonval.Number {
		text = v.Rat().RatString()
	} else if v.Bool() {
		inner = 1
	}
	for _, item := range v.Items() {
		inner = maphash.Comparable(digestSeed, [2]uint64{inner, digest(item)})
	}
	for _, member := range v.Members() {
		inner += maphash.Comparable(digestSeed, [2]uint64{maphash.String(digestSeed, member.Name), digest(member.Value)})
	}
	return maphash.Comparable(digestSeed, [3]uint64{uint64(v.Kind()), maphash.String(digestSeed, text), inner})
}
