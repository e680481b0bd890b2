package projection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// part is a subschema in both its forms: the text has the author's order and
// exact numbers, and the compiled form can check a value.
type part struct {
	text     jsonval.Value
	compiled *jsonschema.Schema
}

func (p part) has(keywords ...string) bool {
	return slices.ContainsFunc(p.text.Members(), func(m jsonval.Member) bool { return slices.Contains(keywords, m.Name) })
}

func isFalse(v jsonval.Value) bool { return v.Kind() == jsonval.Bool && !v.Bool() }

func pair(texts jsonval.Value, compiled []*jsonschema.Schema) []part {
	paired := make([]part, len(compiled))
	for i := range compiled {
		paired[i] = part{texts.Items()[i], compiled[i]}
	}
	return paired
}

// parts are the subschemas that all apply to one value.
type parts []part

// with returns ps and p, and all that p brings in by $ref and allOf.
func (b *builder) with(ps parts, p part) parts {
	if slices.ContainsFunc(ps, func(q part) bool { return q.compiled == p.compiled }) {
		return ps
	}
	if b.steps += len(ps); b.steps > maxSteps {
		return ps // the next step refuses
	}
	// A bare reference is left out, so that all references to a schema meet in one node.
	if !p.has("$ref") || len(p.text.Members()) > 1 {
		ps = append(slices.Clip(ps), p)
	}
	if ref := p.text.Get("$ref").Text(); ref != "" {
		pointer, local := strings.CutPrefix(ref, "#")
		target, _ := b.document.At(pointer)
		if !local {
			b.refuse("the schema asks for a JSON Schema as the answer")
			return ps
		}
		ps = b.with(ps, part{target, p.compiled.Ref})
	}
	for _, member := range pair(p.text.Get("allOf"), p.compiled.AllOf) {
		ps = b.with(ps, member)
	}
	return ps
}

func (ps parts) key() string {
	var key strings.Builder
	for _, p := range ps {
		fmt.Fprintf(&key, "%p", p.compiled)
	}
	return key.String()
}

func (ps parts) has(keywords ...string) bool {
	return slices.ContainsFunc(ps, func(p part) bool { return p.has(keywords...) })
}

// values returns what the parts give for a keyword.
func (ps parts) values(keyword string) []jsonval.Value {
	var values []jsonval.Value
	for _, p := range ps {
		if v, found := p.text.Lookup(keyword); found {
			values = append(values, v)
		}
	}
	return values
}

// description returns the one nearest to the place of use, or failing that a title.
func (ps parts) description() string {
	if texts := append(ps.values("description"), ps.values("title")...); len(texts) > 0 {
		return strings.TrimSpace(texts[0].Text())
	}
	return ""
}

// types returns the types that the parts allow.
func (ps parts) types() schema.Types {
	types := schema.AnyType
	for _, p := range ps {
		if isFalse(p.text) {
			return 0
		}
		if named, found := p.text.Lookup("type"); found {
			types &= typesNamed(named)
		}
	}
	return types
}

func typesNamed(v jsonval.Value) schema.Types {
	var types schema.Types
	for _, name := range v.Items() {
		types |= typesNamed(name)
	}
	return types | map[string]schema.Types{
		"null": schema.Null, "boolean": schema.Boolean, "integer": schema.Integer, "number": schema.Number,
		"string": schema.String, "array": schema.Array, "object": schema.Object,
	}[v.Text()]
}

// enum returns the first list of allowed values, if there is one.
func (ps parts) enum() ([]jsonval.Value, bool) {
	if constants := ps.values("const"); len(constants) > 0 {
		return constants[:1], true
	}
	if enums := ps.values("enum"); len(enums) > 0 {
		return enums[0].Items(), true
	}
	return nil, false
}

func (ps parts) sources() []*jsonschema.Schema {
	sources := make([]*jsonschema.Schema, len(ps))
	for i, p := range ps {
		sources[i] = p.compiled
	}
	return sources
}

// union is an anyOf or oneOf. Both are sent as anyOf; the schema check tells them apart.
type union struct {
	owner   *jsonschema.Schema
	keyword string
}

// nextUnion returns a union among the parts that is not yet decided, and its branches.
func (ps parts) nextUnion(decided []union) (union, []part) {
	for _, p := range ps {
		for i, branches := range [][]*jsonschema.Schema{p.compiled.AnyOf, p.compiled.OneOf} {
			u := union{p.compiled, [...]string{"anyOf", "oneOf"}[i]}
			if texts := p.text.Get(u.keyword); len(branches) > 0 && !slices.Contains(decided, u) && !onlyRequires(texts) {
				return u, pair(texts, branches)
			}
		}
	}
	return union{}, nil
}

// onlyRequires reports branches that say which fields must be there and no
// more. Such a union is a condition on one object, not a choice of forms.
func onlyRequires(branches jsonval.Value) bool {
	return !slices.ContainsFunc(branches.Items(), func(branch jsonval.Value) bool {
		_, requires := branch.Lookup("required")
		return !requires || len(branch.Members()) > 1
	})
}
