package schema

import (
	"cmp"
	"math"
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
)

// merge returns the union or the intersection of outlines.
func (in *inference) merge(union bool, parts []*outline) *outline {
	if len(parts) == 1 {
		return parts[0]
	}
	var merged *outline
	if union {
		merged = uniteScalars(parts)
	} else {
		merged = intersectScalars(parts)
	}
	var items, others []*term
	var objects []*outline
	var maxItems []int
	for _, part := range parts {
		if part.types&Array != 0 {
			items, maxItems = append(items, part.items), append(maxItems, cmp.Or(part.maxItems, math.MaxInt))
		}
		if part.types&Object != 0 {
			objects, others = append(objects, part), append(others, part.others)
		}
	}
	merged.items, merged.others = in.combine(union, items...), in.combine(union, others...)
	if slices.Sort(maxItems); union {
		slices.Reverse(maxItems)
	}
	if len(maxItems) > 0 && maxItems[0] < math.MaxInt {
		merged.maxItems = maxItems[0]
	}
	merged.fields = in.mergeFields(union, objects)
	return merged
}

func (in *inference) mergeFields(union bool, objects []*outline) []outlineField {
	// A field that an object does not name falls under that object's others.
	// Counting objects by their others avoids asking each one about each field.
	type mentions struct {
		terms    []*term
		required int
		others   []*term // of the objects that name the field
	}
	var names []string
	var distinctOthers []*term
	byName, withOthers := map[string]*mentions{}, map[*term]int{}
	for _, object := range objects {
		if withOthers[object.others]++; withOthers[object.others] == 1 {
			distinctOthers = append(distinctOthers, object.others)
		}
		for _, f := range object.fields {
			m := byName[f.name]
			if m == nil {
				m = &mentions{}
				byName[f.name], names = m, append(names, f.name)
			}
			m.terms, m.others = append(m.terms, f.term), append(m.others, object.others)
			if f.required {
				m.required++
			}
		}
	}

	fields := make([]outlineField, len(names))
	for i, name := range names {
		m := byName[name]
		naming := map[*term]int{}
		for _, others := range m.others {
			naming[others]++
		}
		for _, others := range distinctOthers {
			if naming[others] < withOthers[others] {
				m.terms = append(m.terms, others)
			}
		}
		in.budget -= len(m.terms)
		required := m.required == len(objects) || !union && m.required > 0
		fields[i] = outlineField{name, required, in.combine(union, m.terms...)}
	}
	return fields
}

func intersectScalars(parts []*outline) *outline {
	merged := &outline{types: AnyType}
	for _, part := range parts {
		merged.types &= part.types
		merged.description = cmp.Or(merged.description, part.description)
		merged.format = cmp.Or(merged.format, part.format)
		merged.dated = merged.dated || part.dated
		if merged.enum == nil {
			merged.enum = part.enum
		} else if part.enum != nil {
			allowed := valueSet{}
			for _, value := range part.enum {
				allowed.add(value)
			}
			merged.enum = slices.DeleteFunc(slices.Clone(merged.enum), func(v jsonval.Value) bool { return !allowed.has(v) })
		}
	}
	merged.settleEnum()
	return merged
}

func uniteScalars(parts []*outline) *outline {
	merged := &outline{}
	var descriptions, formats []string
	listed, seen := true, valueSet{}
	for _, part := range parts {
		merged.types |= part.types
		if part.types&^Null != 0 {
			descriptions = append(descriptions, part.description)
		}
		if part.types&String != 0 {
			formats = append(formats, part.format)
			merged.dated = merged.dated || part.dated || part.format == "date" || part.format == "date-time"
		}
		listed = listed && (part.enum != nil || part.types&^Null == 0)
		for _, value := range part.enum {
			if seen.add(value) {
				merged.enum = append(merged.enum, value)
			}
		}
	}
	switch {
	case !listed:
		merged.enum = nil
	case merged.enum != nil && merged.types&Null != 0 && seen.add(jsonval.Value{}):
		merged.enum = append(merged.enum, jsonval.Value{})
	}
	merged.description, merged.format = unanimous(descriptions), unanimous(formats)
	return merged
}

func unanimous(texts []string) string {
	if texts = slices.Compact(texts); len(texts) == 1 {
		return texts[0]
	}
	return ""
}
