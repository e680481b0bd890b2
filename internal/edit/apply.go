package edit

import (
	"slices"
	"strconv"

	"github.com/intentd/intentd/internal/jsonval"
)

// apply makes the changes to v, to which the first steps of their paths have
// led. It copies only the lists and objects on their way, each once.
func apply(v jsonval.Value, changes []change, depth int) (jsonval.Value, error) {
	if i := slices.IndexFunc(changes, func(c change) bool { return len(c.steps) == depth }); i >= 0 {
		switch c := changes[i]; {
		case len(changes) > 1:
			return v, c.errorf("overlaps another change")
		case c.op == remove && depth == 0:
			return v, c.errorf("would leave no answer")
		default:
			return c.value, nil
		}
	}
	switch v.Kind() {
	case jsonval.Object:
		return applyToObject(v, changes, depth)
	case jsonval.Array:
		return applyToList(v, changes, depth)
	default:
		return v, changes[0].errorf("leads nowhere in the answer")
	}
}

// removes reports whether the changes to a part come to its removal.
func removes(changes []change, depth int) bool {
	return len(changes) == 1 && changes[0].op == remove && len(changes[0].steps) == depth
}

func applyToObject(object jsonval.Value, changes []change, depth int) (_ jsonval.Value, err error) {
	byName := make(map[string][]change)
	for _, c := range changes {
		byName[c.steps[depth]] = append(byName[c.steps[depth]], c)
	}
	var members []jsonval.Member
	for _, member := range object.Members() {
		own := byName[member.Name]
		if delete(byName, member.Name); removes(own, depth+1) {
			continue
		} else if own != nil {
			if member.Value, err = apply(member.Value, own, depth+1); err != nil {
				return object, err
			}
		}
		members = append(members, member)
	}
	for _, c := range changes {
		switch own := byName[c.steps[depth]]; {
		case own == nil:
		case c.op != add || len(c.steps) > depth+1:
			return object, c.errorf("leads nowhere in the answer")
		case len(own) > 1:
			return object, c.errorf("overlaps another change")
		default:
			members = append(members, jsonval.Member{Name: c.steps[depth], Value: c.value})
		}
	}
	return jsonval.NewObject(members...), nil
}

func applyToList(list jsonval.Value, changes []change, depth int) (_ jsonval.Value, err error) {
	old := list.Items()
	byIndex, before := make(map[int][]change), make(map[int][]jsonval.Value)
	for _, c := range changes {
		inserts, end := c.op == add && len(c.steps) == depth+1, len(old)+len(before[len(old)])
		index, _ := strconv.Atoi(c.steps[depth])
		if strconv.Itoa(index) != c.steps[depth] {
			index = -1
		}
		switch {
		case inserts && (c.steps[depth] == "-" || len(old) <= index && index <= end):
			before[len(old)] = append(before[len(old)], c.value)
		case index < 0 || index >= len(old):
			return list, c.errorf("leads nowhere in a list of %d entries, counted from 0", len(old))
		case inserts:
			before[index] = append(before[index], c.value)
		default:
			byIndex[index] = append(byIndex[index], c)
		}
	}
	items := make([]jsonval.Value, 0, len(old))
	for i, item := range old {
		items = append(items, before[i]...)
		if own := byIndex[i]; removes(own, depth+1) {
			continue
		} else if own != nil {
			if item, err = apply(item, own, depth+1); err != nil {
				return list, err
			}
		}
		items = append(items, item)
	}
	return jsonval.NewArray(append(items, before[len(old)]...)...), nil
}
