package eval

import (
	"maps"
	"math"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

func (l library) addLists() {
	l.add(operators.Add, "", givesEither, func(s *State, a []Value) Value {
		return flatten(s, &list{}, &list{built: a}, 1)
	}, List, List)
	givesObject := gives(&schema.Shape{Types: schema.Object, Others: schema.Anything})
	l.add("cel.@mapInsert", "", givesObject, func(s *State, a []Value) Value { return a[0].(*object).put(s, a[1], a[2]) }, Object, Keys, Any)
	l.add("cel.@mapInsert", "", givesObject, insertAll, Object, Object)

	l.add("lists.range", "lists.range(3)", gives(ListOf(NumberShape)), countUp, Number)
	l.add("first", "output.lines.first()", givesItem, firstItem, List)
	l.add("last", "output.lines.last()", givesItem, func(s *State, a []Value) Value {
		if Len(a[0]) == 0 {
			return types.NullValue
		}
		return a[0].(*list).at(s, Len(a[0])-1)
	}, List)
	l.add("slice", "output.lines.slice(0, 2)", givesFirst, slice, List, Number, Number)
	l.add("reverse", "", givesFirst, func(s *State, a []Value) Value {
		reversed := keep(s, a[0], func(Value) bool { return true })
		slices.Reverse(reversed.built)
		return reversed
	}, List)
	l.add("flatten", "output.groups.flatten()", givesFlattened, func(s *State, a []Value) Value {
		return flatten(s, &list{}, a[0].(*list), 1)
	}, List)
	l.add("flatten", "", gives(ListOf(schema.Anything)), func(s *State, a []Value) Value {
		depth, ok := position(a[1], jsonval.MaxDepth)
		if !ok {
			return problem("needs a depth from 0 to 200")
		}
		return flatten(s, &list{}, a[0].(*list), depth)
	}, List, Number)
	l.add("sort", "output.tags.sort()", givesFirst, func(s *State, a []Value) Value { return sortBy(s, a[0], a[0]) }, List).Items = ordered
	l.add("@sortByAssociatedKeys", "", givesFirst, func(s *State, a []Value) Value { return sortBy(s, a[0], a[1]) }, List, List)
	l.addExtreme("math.@max", 1)
	l.addExtreme("math.@min", -1)
	l.addSets()
}

func (l library) addSets() {
	test := func(name, example string, holds func(s *State, a, b *list) bool) {
		l.add(name, example, givesBool, func(s *State, a []Value) Value {
			return types.Bool(holds(s, a[0].(*list), a[1].(*list)))
		}, List, List).vet = vetSets
	}
	test("isSubsetOf", "output.tags.isSubsetOf(input.tags)", isSubset)
	test("isPermutationOf", "output.ids.isPermutationOf(input.ids)", func(s *State, a, b *list) bool {
		return a.len() == b.len() && s.eitherWay(func(by keying) bool {
			s.work(2 * a.len())
			return maps.Equal(a.counts(s, by), b.counts(s, by))
		})
	})
	test("sets.contains", "sets.contains(input.tags, output.tags)", func(s *State, a, b *list) bool { return isSubset(s, b, a) })
	test("sets.equivalent", "sets.equivalent(input.tags, output.tags)", func(s *State, a, b *list) bool {
		return isSubset(s, a, b) && isSubset(s, b, a)
	})
	test("sets.intersects", "sets.intersects(input.tags, output.tags)", func(s *State, a, b *list) bool {
		if a.len() > b.len() {
			a, b = b, a
		}
		return without(s, a, b).len() < a.len()
	})
	l.add("without", "input.ids.without(output.ids)", givesFirst, func(s *State, a []Value) Value {
		return without(s, a[0].(*list), a[1].(*list))
	}, List, List).vet = vetSets
	l.add("isUnique", "output.ids.isUnique()", givesBool, func(s *State, a []Value) Value {
		return types.Bool(len(a[0].(*list).counts(s, byMeaning)) == Len(a[0]))
	}, List).vet = vetRepeats
	l.add("distinct", "output.ids.distinct()", givesFirst, occurrences(1), List).vet = vetRepeats
	l.add("duplicates", "output.ids.duplicates()", givesFirst, occurrences(2), List).vet = vetRepeats
}

func isSubset(s *State, part, of *list) bool {
	for _, item := range part.all(s) {
		if !of.contains(s, item) {
			return false
		}
	}
	return true
}

func without(s *State, from, other *list) *list {
	return keep(s, from, func(item Value) bool { return !other.contains(s, item) })
}

func keep(s *State, from Value, wanted func(Value) bool) *list {
	kept := &list{}
	for _, item := range from.(*list).all(s) {
		if wanted(item) {
			kept.add(s, item)
		}
	}
	return kept
}

// occurrences keeps the nth occurrence of each item.
func occurrences(nth int) implementation {
	return func(s *State, args []Value) Value {
		seen := map[string]int{}
		return keep(s, args[0], func(item Value) bool {
			key := s.key(item, byMeaning)
			s.work(4)
			s.build(bytesPerItem + len(key))
			seen[key]++
			return seen[key] == nth
		})
	}
}

func firstItem(s *State, args []Value) Value {
	if Len(args[0]) == 0 {
		return types.NullValue
	}
	return args[0].(*list).at(s, 0)
}

func countUp(s *State, args []Value) Value {
	count, ok := position(args[0], math.MaxInt/bytesPerItem)
	if !ok {
		return problem("needs a whole number that is neither negative nor huge")
	}
	s.build(count * bytesPerItem)
	numbers := make([]Value, count)
	for i := range numbers {
		s.work(1)
		numbers[i] = whole(i)
	}
	return &list{built: numbers}
}

func slice(s *State, args []Value) Value {
	of := args[0].(*list)
	to, toOK := position(args[2], of.len())
	from, fromOK := position(args[1], to)
	switch {
	case !toOK || !fromOK:
		return problem("asks for a position outside the list")
	case of.rows != nil:
		part := &list{}
		for i := from; i < to; i++ {
			part.add(s, of.at(s, i))
		}
		return part
	case of.json != nil:
		return &list{json: of.json[from:to], shape: of.shape}
	default:
		return &list{built: of.built[from:to]}
	}
}

func givesFlattened(args []*schema.Shape) *schema.Shape {
	if items := ItemsOf(args[0]); items.Is(schema.Array) {
		return ListOf(ItemsOf(items))
	}
	return ListOf(schema.Anything)
}

func flatten(s *State, into, from *list, depth int) *list {
	for _, item := range from.all(s) {
		if inner, ok := item.(*list); ok && depth > 0 {
			flatten(s, into, inner, depth-1)
		} else {
			into.add(s, item)
		}
	}
	return into
}

func insertAll(s *State, args []Value) Value {
	into, from := args[0].(*object), args[1].(*object)
	for i := range from.len() {
		if result := into.put(s, types.String(from.name(i)), from.at(s, i)); result != into {
			return result
		}
	}
	return into
}

const unordered = "needs items that are all numbers, all text or all dates"

// sortBy is stable, so that `list == list.sortBy(...)` accepts ties in any order.
func sortBy(s *State, items, keys Value) Value {
	if KindOf(items) != List {
		return problem(unordered)
	}
	type entry struct {
		key      Value
		position int
	}
	s.build(bytesPerItem * Len(keys))
	entries, sortable := make([]entry, Len(keys)), true
	read := s.forOrdering(keys.(*list).values(s))
	if s.areFigures(read) {
		return problem(misordered)
	}
	for i, key := range read {
		entries[i] = entry{key, i}
		sortable = sortable && KindOf(key)&ordered != 0
	}
	slices.SortFunc(entries, func(a, b entry) int {
		s.work(1)
		order, ok := s.compare(a.key, b.key)
		if sortable = sortable && ok; order == 0 {
			return a.position - b.position
		}
		return order
	})
	if !sortable {
		return problem(unordered)
	}
	sorted := &list{built: make([]Value, 0, len(entries))}
	for _, e := range entries {
		sorted.add(s, items.(*list).at(s, e.position))
	}
	return sorted
}

// addExtreme adds math.greatest (sign 1) or math.least (sign -1) by the name that its macro calls.
func (l library) addExtreme(name string, sign int) {
	pick := func(s *State, among *list) Value {
		if among.len() == 0 {
			return problem("is given an empty list")
		}
		best, keys := 0, s.forOrdering(among.values(s))
		if s.areFigures(keys) {
			return problem(misordered)
		}
		for i, key := range keys {
			if order, ok := s.compare(key, keys[best]); !ok {
				return problem(unordered)
			} else if order == sign {
				best = i
			}
		}
		return among.at(s, best)
	}
	l.add(name, "", givesItem, func(s *State, a []Value) Value { return pick(s, a[0].(*list)) }, List)
	ofArguments := func(s *State, a []Value) Value { return pick(s, &list{built: a}) }
	l.add(name, "", givesFirst, ofArguments, Number|Date)
	l.add(name, "", givesEither, ofArguments, Number, Number)
	l.add(name, "", givesEither, ofArguments, Date, Date)
}
