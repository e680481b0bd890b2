package schema

import (
	"encoding/json"
	"errors"
	"reflect"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// boundedValidator runs the library within bounds. The library tries every
// branch of a union to the bottom, which on a recursive schema takes exponential
// time, and it cannot be cancelled. But it calls a schema's format before
// descending, so this is a private copy of the compiled schema whose formats also
// skip the branches that a tag rules out, and give up when the work runs away.
// Giving up fails the check. It serves one check at a time.
type boundedValidator struct {
	schema *Schema
	copies map[*jsonschema.Schema]*jsonschema.Schema

	visits, allowed int
	repeats         map[visit]int
	patternTimeLeft time.Duration
}

// visit is a schema applied to one array or object, known by its address.
type visit struct {
	node      *node
	container uintptr
}

var errWrongTag = errors.New("meant for another branch")

func (s *Schema) newBoundedValidator() *boundedValidator {
	b := &boundedValidator{schema: s, copies: map[*jsonschema.Schema]*jsonschema.Schema{}}
	for _, n := range s.nodes {
		if n.bundled() {
			b.copies[n.Schema] = new(*n.Schema)
		}
	}
	for _, n := range s.nodes {
		if c := b.copies[n.Schema]; c != nil {
			b.relink(c)
			b.guard(n, c)
		}
	}
	return b
}

// validate returns the library's error for v, whose plain form is given, or else why it gave up.
func (b *boundedValidator) validate(n *node, v jsonval.Value, plain any) (invalid *jsonschema.ValidationError, stopped *gaveUp) {
	b.visits, b.allowed, b.patternTimeLeft = 0, b.schema.allowedVisits(v), patternTime
	defer func() {
		b.repeats = nil
		if cause := recover(); cause != nil {
			reason, _ := cause.(gaveUp) // a fault in the library fails the check too
			stopped = &reason
		}
	}()
	if err := b.copyOf(n.Schema).Validate(plain); err != nil && !errors.As(err, &invalid) {
		return nil, &gaveUp{}
	}
	return invalid, nil
}

func (b *boundedValidator) copyOf(s *jsonschema.Schema) *jsonschema.Schema {
	if c := b.copies[s]; c != nil {
		return c
	}
	return s
}

// relink points a copy at the other copies.
func (b *boundedValidator) relink(c *jsonschema.Schema) {
	for _, link := range []**jsonschema.Schema{
		&c.Ref, &c.Not, &c.If, &c.Then, &c.Else, &c.PropertyNames, &c.UnevaluatedProperties, &c.Contains, &c.Items2020, &c.UnevaluatedItems,
	} {
		*link = b.copyOf(*link)
	}
	for _, list := range []*[]*jsonschema.Schema{&c.AllOf, &c.AnyOf, &c.OneOf, &c.PrefixItems} {
		var copies []*jsonschema.Schema
		for _, s := range *list {
			copies = append(copies, b.copyOf(s))
		}
		*list = copies
	}
	copyIfSchema := func(v any) any {
		if s, ok := v.(*jsonschema.Schema); ok {
			return b.copyOf(s)
		}
		return v
	}
	c.AdditionalProperties = copyIfSchema(c.AdditionalProperties)
	c.Dependencies = mapValues(c.Dependencies, copyIfSchema)
	c.Properties, c.DependentSchemas = mapValues(c.Properties, b.copyOf), mapValues(c.DependentSchemas, b.copyOf)

	c.Pattern = b.timed(c.Pattern)
	if originals := c.PatternProperties; originals != nil {
		c.PatternProperties = map[jsonschema.Regexp]*jsonschema.Schema{}
		for pattern, s := range originals {
			c.PatternProperties[b.timed(pattern)] = b.copyOf(s)
		}
	}
	// The library goes on to overwrite the path of a propertyNames error.
	// Under an allOf, the error has a parent whose path is right.
	if c.PropertyNames != nil {
		c.AllOf = append(c.AllOf, &jsonschema.Schema{DraftVersion: c.DraftVersion, Location: c.Location, PropertyNames: c.PropertyNames})
		c.PropertyNames = nil
	}
}

func mapValues[V any](m map[string]V, f func(V) V) map[string]V {
	if m == nil {
		return nil
	}
	mapped := make(map[string]V, len(m))
	for name, value := range m {
		mapped[name] = f(value)
	}
	return mapped
}

func (b *boundedValidator) guard(n *node, c *jsonschema.Schema) {
	if !n.shared && n.tag == nil {
		return
	}
	c.Format = &jsonschema.Format{Name: n.format(), Validate: func(v any) error {
		if n.shared {
			b.count(n, v)
		}
		if object, ok := v.(map[string]any); ok && n.tag != nil {
			member, present := object[n.tag.name]
			if value, known := scalar(member); known && n.tag.misses(value, present) {
				return errWrongTag
			}
		}
		if n.Format != nil {
			return n.Format.Validate(v)
		}
		return nil
	}}
}

// count stops a check that has made too many visits in all, or long before
// that in a large value, too many to one container.
func (b *boundedValidator) count(n *node, v any) {
	const spareRepeats = 64
	if b.visits++; b.visits <= freeVisits {
		return
	}
	if b.visits > b.allowed {
		panic(gaveUp{})
	}
	if container := reflect.ValueOf(v); (container.Kind() == reflect.Map || container.Kind() == reflect.Slice) && container.Len() > 0 {
		if b.repeats == nil {
			b.repeats = map[visit]int{}
		}
		key := visit{n, container.Pointer()}
		if b.repeats[key]++; b.repeats[key] > spareRepeats+b.schema.refs {
			panic(gaveUp{})
		}
	}
}

// timedPattern charges its matches to one check, so that many texts cannot each take almost the time allowed.
type timedPattern struct {
	backtracking
	left *time.Duration
}

func (b *boundedValidator) timed(pattern jsonschema.Regexp) jsonschema.Regexp {
	if slow, ok := pattern.(backtracking); ok {
		return timedPattern{slow, &b.patternTimeLeft}
	}
	return pattern
}

func (t timedPattern) MatchString(s string) bool {
	start := time.Now()
	matched := t.backtracking.MatchString(s)
	earned := time.Duration(10+len(s)) * time.Microsecond
	if *t.left -= time.Since(start) - earned; *t.left < 0 {
		panic(gaveUp{pattern: t.String()})
	}
	return matched
}

// scalar turns a plain value back into a Value, unless it is an array or an object.
func scalar(plain any) (jsonval.Value, bool) {
	switch v := plain.(type) {
	case string:
		return jsonval.NewString(v), true
	case json.Number:
		return jsonval.NewNumber(string(v)), true
	case bool:
		return jsonval.NewBool(v), true
	}
	return jsonval.Value{}, plain == nil
}
