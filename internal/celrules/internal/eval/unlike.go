package eval

import (
	"slices"

	"github.com/google/cel-go/common/types"
)

// profile sums up one value or several, to tell whether comparing them with others means anything.
type profile struct {
	kinds   []Kind // of the values that are not null; a value that reads two ways has two bits
	null    bool   // one is a null that a schema or the file foresaw
	missing *absent
	items   *profile
	names   []string // of the members, in order, so that the first fault is always the same one
	members map[string]*profile
}

func (p *profile) add(s *State, v Value) {
	s.work(1)
	kind := KindOf(v)
	switch v := v.(type) {
	case *absent:
		if p.missing == nil || p.missing.lookUp {
			p.missing = v
		}
		return
	case types.Null:
		p.null = true
		return
	case types.String:
		if _, ok := s.dateIn(string(v)); ok {
			kind |= Date
		}
	case *list:
		if p.items == nil {
			p.items = &profile{}
		}
		for _, item := range v.all(s) {
			p.items.add(s, item)
		}
	case *object:
		for i := range v.len() {
			p.member(s, v.name(i)).add(s, v.at(s, i))
		}
	}
	if !slices.Contains(p.kinds, kind) {
		p.kinds = append(p.kinds, kind)
	}
}

func (p *profile) member(s *State, name string) *profile {
	if p.members == nil {
		p.members = map[string]*profile{}
	}
	if s.work(2); p.members[name] == nil {
		s.needRoom(3 * bytesPerItem * len(p.names))
		s.work(8)
		p.names, p.members[name] = append(p.names, name), &profile{}
	}
	return p.members[name]
}

func (l *list) itemProfile(s *State) *profile {
	if l.profile == nil {
		all := &profile{}
		all.add(s, l)
		l.profile = all.items
	}
	return l.profile
}

func (s *State) profileOf(v Value) *profile {
	if l, ok := v.(*list); ok {
		return &profile{kinds: []Kind{List}, items: l.itemProfile(s)}
	}
	p := &profile{}
	p.add(s, v)
	return p
}

func (p *profile) allKinds() (all Kind) {
	for _, kind := range p.kinds {
		all |= kind
	}
	return all
}

// doubt returns why comparing p with q says nothing, or nil. If the values
// were found to be the same, their kinds cannot have been in the way.
func (site *Site) doubt(s *State, p, q *profile, same bool) *Failure {
	s.work(2)
	sides := [2]*profile{p, q}
	for i, side := range sides {
		other := sides[1-i]
		// To hold a look-up against a literal is to ask what the table says, if anything.
		if m := side.missing; m != nil && !other.null && (!m.lookUp || !site.Args[(1-i)%len(site.Args)].Literal) {
			return m.failure()
		}
		others := other.allKinds()
		for _, kind := range side.kinds {
			foreseen := kind&site.Unions != 0 && others&site.Unions != 0
			if site.Open && !same && others != 0 && kind&others == 0 && !foreseen {
				kinds := [2]Kind{plainest(kind), plainest(other.kinds[0])}
				return site.blaming(odderOf(site.Args[0], site.Args[1]), "compares "+kinds[i].String()+" with "+kinds[1-i].String())
			}
		}
	}
	if p.items != nil && q.items != nil {
		if doubt := site.doubt(s, p.items, q.items, same); doubt != nil {
			return doubt
		}
	}
	for _, name := range p.names {
		if s.work(1); q.members[name] != nil {
			if doubt := site.doubt(s, p.members[name], q.members[name], same); doubt != nil {
				return doubt
			}
		}
	}
	return nil
}

// plainest names a value that reads two ways as the text that it is.
func plainest(kind Kind) Kind {
	if kind&Text != 0 {
		return Text
	}
	return kind
}

// vetEquality vets == (whose result for the same values is true) or !=.
func vetEquality(ifSame Value) vetting {
	return func(s *State, site *Site, args []Value, result Value) *Failure {
		a, b := KindOf(args[0]), KindOf(args[1])
		if a == b && a&(Null|List|Object) == 0 {
			return site.outOfRange(args...)
		}
		if args[0] == types.NullValue || args[1] == types.NullValue {
			return nil
		}
		return site.doubt(s, s.profileOf(args[0]), s.profileOf(args[1]), result == ifSame)
	}
}

func vetMembership(s *State, site *Site, args []Value, result Value) *Failure {
	among, isList := args[1].(*list)
	if !isList {
		if missing, ok := args[0].(*absent); ok {
			return missing.failure()
		}
		return nil
	}
	if doubt := site.outOfRange(args[0]); doubt != nil {
		return doubt
	}
	if site.Part != nil {
		for _, item := range among.all(s) {
			if doubt := site.outOfRange(item); doubt != nil {
				return doubt
			}
		}
	}
	items := among.itemProfile(s)
	if kind := KindOf(args[0]); kind&(List|Object) == 0 && items.missing == nil && len(items.kinds) == 1 && items.kinds[0] == kind {
		return nil
	}
	return site.doubt(s, s.profileOf(args[0]), items, result == types.True)
}

func vetSets(s *State, site *Site, args []Value, result Value) *Failure {
	return site.doubt(s, args[0].(*list).itemProfile(s), args[1].(*list).itemProfile(s), result == types.True)
}

// vetRepeats doubts a search for repeats among items that are missing, or that may be 1 and "1".
func vetRepeats(s *State, site *Site, args []Value, _ Value) *Failure {
	items := args[0].(*list).itemProfile(s)
	if site.Open && slices.Contains(items.kinds, Number) && slices.Contains(items.kinds, Text) {
		return site.blaming(site.Args[0], "compares a number with text")
	}
	return site.doubt(s, items, items, true)
}

// outOfRange doubts a comparison of a part of a date with a number that it never is.
func (site *Site) outOfRange(values ...Value) *Failure {
	if site.Part == nil {
		return nil
	}
	for _, v := range values {
		if n, ok := meaningOf(v).(*number); ok && !site.Part.has(n.Number) {
			culprit := &site.Origin
			if i := slices.IndexFunc(site.Args, func(o *Origin) bool { return o.Fact != "" }); i >= 0 {
				culprit = site.Args[i]
			}
			return site.blaming(culprit, "meets a number that the part of the date never is: "+site.Part.Advice())
		}
	}
	return nil
}
