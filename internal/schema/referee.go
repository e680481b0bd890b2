package schema

import (
	"encoding/json"
	"errors"
	"reflect"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// referee runs the library within bounds. The library tries every branch of a
// union to the bottom, which on a recursive schema takes exponential time, and
// it cannot be cancelled. But it calls a schema's format before descending, so
// a referee is a private copy of the compiled schema whose formats also skip
// the branches that a tag rules out, and give up when the work runs away.
// Giving up fails the check. A referee serves one check at a time.
type referee struct {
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

func (s *Schema) newReferee() *referee {
	r := &referee{schema: s, copies: map[*jsonschema.Schema]*jsonschema.Schema{}}
	for _, n := range s.nodes {
		if n.bundled() {
			r.copies[n.Schema] = new(*n.Schema)
		}
	}
	for _, n := range s.nodes {
		if c := r.copies[n.Schema]; c != nil {
			r.relink(c)
			r.guard(n, c)
		}
	}
	return r
}

// validate returns the library's error for v, whose plain form is given, or else why it gave up.
func (r *referee) validate(n *node, v jsonval.Value, plain any) (invalid *jsonschema.ValidationError, stopped *gaveUp) {
	r.visits, r.allowed, r.patternTimeLeft = 0, r.schema.allowedVisits(v), patternTime
	defer func() {
		r.repeats = nil
		if cause := recover(); cause != nil {
			reason, _ := cause.(gaveUp) // a fault in the library fails the check too
			stopped = &reason
		}
	}()
	if err := r.copyOf(n.Schema).Validate(plain); err != nil && !errors.As(err, &invalid) {
		return nil, &gaveUp{}
	}
	return invalid, nil
}

func (r *referee) copyOf(s *jsonschema.Schema) *jsonschema.Schema {
	if c := r.copies[s]; c != nil {
		return c
	}
	return s
}

// relink points a copy at the other copies.
func (r *referee) relink(c *jsonschema.Schema) {
	for _, link := range []**jsonschema.Schema{
		&c.Ref, &c.Not, &c.If, &c.Then, &c.Else, &c.PropertyNames, &c.UnevaluatedProperties, &c.Contains, &c.Items2020, &c.UnevaluatedItems,
	} {
		*link = r.copyOf(*link)
	}
	for _, list := range []*[]*jsonschema.Schema{&c.AllOf, &c.AnyOf, &c.OneOf, &c.PrefixItems} {
		var copies []*jsonschema.Schema
		for _, s := range *list {
			copies = append(copies, r.copyOf(s))
		}
		*list = copies
	}
	copyIfSchema := func(v any) any {
		if s, ok := v.(*jsonschema.Schema); ok {
			return r.copyOf(s)
		}
		return v
	}
	c.AdditionalProperties = copyIfSchema(c.AdditionalProperties)
	c.Dependencies = mapValues(c.Dependencies, copyIfSchema)
	c.Properties, c.DependentSchemas = mapValues(c.Properties, r.copyOf), mapValues(c.DependentSchemas, r.copyOf)

	c.Pattern = r.timed(c.Pattern)
	if originals := c.PatternProperties; originals != nil {
		c.PatternProperties = map[jsonschema.Regexp]*jsonschema.Schema{}
		for pattern, s := range originals {
			c.PatternProperties[r.timed(pattern)] = r.copyOf(s)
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

func (r *referee) guard(n *node, c *jsonschema.Schema) {
	if !n.shared && n.tag == nil {
		return
	}
	c.Format = &jsonschema.Format{Name: n.format(), Validate: func(v any) error {
		if n.shared {
			r.count(n, v)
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
func (r *referee) count(n *node, v any) {
	const spareRepeats = 64
	if r.visits++; r.visits <= freeVisits {
		return
	}
	if r.visits > r.allowed {
		panic(gaveUp{})
	}
	if container := reflect.ValueOf(v); (container.Kind() == reflect.Map || container.Kind() == reflect.Slice) && container.Len() > 0 {
		if r.repeats == nil {
			r.repeats = map[visit]int{}
		}
		key := visit{n, container.Pointer()}
		if r.repeats[key]++; r.repeats[key] > spareRepeats+r.schema.refs {
			panic(gaveUp{})
		}
	}
}

// timedPattern charges its matches to one check, so that many texts cannot each take almost the time allowed.
type timedPattern struct {
	backtracking
	left *time.Duration
}

func (r *referee) timed(pattern jsonschema.Regexp) jsonschema.Regexp {
	if slow, ok := pattern.(backtracking); ok {
		return timedPattern{slow, &r.patternTimeLeft}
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
