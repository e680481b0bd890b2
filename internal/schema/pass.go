package schema

import (
	"slices"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// verdict is the quick pass's answer. Both of two schemas hold as far as the
// min of their verdicts, and either as far as the max. Only a yes ever decides
// a check; a sure no is what oneOf, not and if need to reach one.
type verdict int8

const (
	no verdict = iota
	unsure
	yes
)

func verdictOf(ok bool) verdict {
	if ok {
		return yes
	}
	return no
}

// pass is one quick pass over a value.
type pass struct {
	schema *Schema
	value  jsonval.Value
	// visits counts arrivals at the targets of $refs, the only places where work can multiply.
	visits, allowed int
}

// freeVisits are granted whatever the size of the value, so most are never measured.
const freeVisits = 5000

// allowedVisits is more than any check needs that does not go over the same ground again and again.
func (s *Schema) allowedVisits(v jsonval.Value) int {
	const unlimited = 1 << 30
	return freeVisits + 4*s.refs*size(v, unlimited)
}

// size counts the values in v, and stops soon after the limit.
func size(v jsonval.Value, limit int) int {
	count := 1
	for _, item := range v.Items() {
		if count += size(item, limit-count); count > limit {
			break
		}
	}
	for _, member := range v.Members() {
		if count += size(member.Value, limit-count); count > limit {
			break
		}
	}
	return count
}

func (p *pass) exhausted() bool {
	if p.visits++; p.visits <= freeVisits {
		return false
	}
	if p.allowed == 0 {
		p.allowed = p.schema.allowedVisits(p.value)
	}
	return p.visits > p.allowed
}

// check holds v to n. A nil node allows anything.
func (p *pass) check(n *node, v jsonval.Value) verdict {
	switch {
	case n == nil:
		return yes
	case !n.types.Admits(v), n.enum != nil && !n.lists(v), n.rulesOut(v):
		return no
	case n.shared && p.exhausted():
		return unsure
	}
	result := yes
	switch v.Kind() {
	case jsonval.String:
		result = checkText(n, v.Text())
	case jsonval.Number:
		result = verdictOf(checkNumber(n, v))
	case jsonval.Array:
		result = p.array(n, v.Items())
	case jsonval.Object:
		result = p.object(n, v.Members())
	}
	if n.combines && result != no {
		result = min(result, p.combinators(n, v))
	}
	if n.opaque {
		return min(result, unsure)
	}
	return result
}

func within(count int, least, most *int) bool {
	return (least == nil || count >= *least) && (most == nil || count <= *most)
}

func checkText(n *node, text string) verdict {
	switch {
	case (n.MinLength != nil || n.MaxLength != nil) && !within(utf8.RuneCountInString(text), n.MinLength, n.MaxLength),
		n.Format != nil && !n.hasFormat(text):
		return no
	case n.Pattern != nil:
		return matches(n.Pattern, text)
	}
	return yes
}

// matches leaves a backtracking pattern to the bounded validator, which keeps time.
func matches(pattern jsonschema.Regexp, text string) verdict {
	if _, slow := pattern.(backtracking); slow {
		return unsure
	}
	return verdictOf(pattern.MatchString(text))
}

func checkNumber(n *node, v jsonval.Value) bool {
	if n.bounds != nil {
		nearest, _ := v.Float64() // an infinity still lies on the right side
		for i := range n.bounds {
			if !n.bounds[i].admits(v, nearest) {
				return false
			}
		}
	}
	return n.MultipleOf == nil || isMultiple(v, n.step)
}

// item returns the schema of an array's element.
func (n *node) item(index int) *node {
	if index < len(n.prefix) {
		return n.prefix[index]
	}
	return n.items
}

func (p *pass) array(n *node, items []jsonval.Value) verdict {
	result := verdictOf(within(len(items), n.MinItems, n.MaxItems))
	if n.items != nil || n.prefix != nil {
		for i := 0; i < len(items) && result != no; i++ {
			result = min(result, p.check(n.item(i), items[i]))
		}
	}
	if n.UniqueItems && result != no {
		result = min(result, unique(items))
	}
	return result
}

func unique(items []jsonval.Value) verdict {
	const longestScan = 20
	if len(items) <= longestScan {
		for i, item := range items {
			if slices.ContainsFunc(items[:i], item.Equal) {
				return no
			}
		}
		return yes
	}
	seen := make(valueSet, len(items))
	for _, item := range items {
		if !seen.add(item) {
			return no
		}
	}
	return yes
}

func (p *pass) object(n *node, members []jsonval.Member) verdict {
	result := verdictOf(within(len(members), n.MinProperties, n.MaxProperties))
	next, required := 0, 0
	for i := 0; i < len(members) && result != no; i++ {
		member := &members[i]
		// Members mostly come in the schema's order, which spares the lookup.
		index, named := next, true
		if index >= len(n.fields) || n.fields[index].name != member.Name {
			index, named = n.fieldIndex[member.Name]
		}
		var declared *node
		if named {
			declared, next = n.fields[index].node, index+1
			if n.fields[index].required {
				required++
			}
		}
		if declared != nil && n.patterned == nil && n.names == nil {
			result = min(result, p.check(declared, member.Value))
		} else {
			result = min(result, p.member(n, declared, member))
		}
	}
	return min(result, verdictOf(required == n.required))
}

func (p *pass) member(n, declared *node, member *jsonval.Member) verdict {
	result := min(p.check(declared, member.Value), p.check(n.names, jsonval.NewString(member.Name)))
	covered := declared != nil
	for _, patterned := range n.patterned {
		switch matches(patterned.pattern, member.Name) {
		case yes:
			covered, result = true, min(result, p.check(patterned.node, member.Value))
		case unsure:
			return min(result, unsure)
		}
	}
	if !covered {
		result = min(result, p.check(n.others, member.Value))
	}
	return result
}

func (p *pass) combinators(n *node, v jsonval.Value) verdict {
	result := yes
	for _, part := range n.all {
		if result = min(result, p.check(part, v)); result == no {
			return no
		}
	}
	if n.anyOf != nil {
		result = min(result, p.anyOf(n.anyOf, v))
	}
	if n.oneOf != nil {
		result = min(result, p.oneOf(n.oneOf, v))
	}
	if n.not != nil {
		result = min(result, yes-p.check(n.not, v))
	}
	if n.when != nil {
		switch p.check(n.when, v) {
		case yes:
			result = min(result, p.check(n.then, v))
		case no:
			result = min(result, p.check(n.otherwise, v))
		default:
			result = min(result, unsure)
		}
	}
	return result
}

func (p *pass) anyOf(branches []*node, v jsonval.Value) verdict {
	result := no
	for i := 0; i < len(branches) && result != yes; i++ {
		result = max(result, p.check(branches[i], v))
	}
	return result
}

func (p *pass) oneOf(branches []*node, v jsonval.Value) verdict {
	var count [yes + 1]int
	for _, branch := range branches {
		count[p.check(branch, v)]++
	}
	if count[unsure] > 0 && count[yes] < 2 {
		return unsure
	}
	return verdictOf(count[yes] == 1)
}
