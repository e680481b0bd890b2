package schema

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// maxSubschemas bounds a bundle, in which a schema can appear more than once.
// The library's time to compile is quadratic: about two seconds at this size.
const maxSubschemas = 20_000

const defsPrefix = "#/$defs/"

// bundler copies a schema and all that it refers to into one document, vetting
// each keyword on the way. Every target of a reference becomes a definition.
type bundler struct {
	vetter
	source      Source
	files       map[string]*place
	definitions []*definition // the first is the root
	byTarget    map[target]*definition
	names       map[string]int // how often each definition's name was wanted
	subschemas  int
	choices     []Choice
}

// target is a schema as seen from one dynamic scope.
type target struct {
	place *place
	scope string
}

type definition struct {
	place *place
	scope scope
	name  string
	// direct are the references that apply to the same value as the definition itself.
	direct []reference
}

type reference struct {
	to            *definition
	file, pointer string
}

// scope binds each dynamic anchor to the outermost schema that has declared it
// on the way here. Copying a target once per scope makes $dynamicRef a plain $ref.
type scope map[string]*place

func (s scope) enter(r *resource) scope {
	var wider scope
	for _, name := range r.dynamic {
		if s[name] == nil {
			if wider == nil {
				wider = scope{}
				maps.Copy(wider, s)
			}
			wider[name] = r.anchors[name][0]
		}
	}
	if wider == nil {
		return s
	}
	return wider
}

func (s scope) key() string {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(&key, "%q%p", name, s[name])
	}
	return key.String()
}

func newBundler(src Source) *bundler {
	return &bundler{source: src, files: map[string]*place{}, byTarget: map[target]*definition{}, names: map[string]int{}}
}

func (b *bundler) bundle(doc jsonval.Value) jsonval.Value {
	b.define(indexFile("", b.source.Path, doc), nil)
	var copies []jsonval.Member
	for len(copies) < len(b.definitions) { // copying one may define more
		d := b.definitions[len(copies)]
		b.file = d.place.file.name
		copies = append(copies, jsonval.Member{Name: d.name, Value: b.copy(d.place, d.scope, d)})
		if b.subschemas > maxSubschemas {
			b.file = ""
			b.report("", fmt.Sprintf("with what it refers to, this schema has more than %d parts", maxSubschemas), "describe only the fields that this intent needs")
			return jsonval.Value{}
		}
	}
	b.refuseLoops()
	if len(copies) == 1 {
		return copies[0].Value
	}
	return copies[0].Value.With("$defs", jsonval.NewObject(copies[1:]...))
}

func (b *bundler) define(p *place, s scope) *definition {
	s = s.enter(p.resource)
	key := target{p, s.key()}
	if b.byTarget[key] == nil {
		d := &definition{place: p, scope: s}
		if len(b.definitions) > 0 {
			d.name = b.nameFor(p)
		}
		b.byTarget[key] = d
		b.definitions = append(b.definitions, d)
	}
	return b.byTarget[key]
}

// nameFor returns a new name, as close to the author's as needs no escaping.
func (b *bundler) nameFor(p *place) string {
	name, _, _ := strings.Cut(path.Base(p.file.path), ".")
	if p.pointer != "" {
		name = path.Base(p.pointer)
	}
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	if name == "" {
		name = "schema"
	}
	for b.names[name]++; b.names[name] > 1; b.names[name]++ {
		name += "_" + strconv.Itoa(b.names[name])
	}
	return name
}

// copy returns the schema at p in draft 2020-12. If it applies to the same
// value as the definition that it is in, owner is that definition.
func (b *bundler) copy(p *place, s scope, owner *definition) jsonval.Value {
	b.subschemas++
	if !b.schema(p.value, p.pointer) || p.value.Kind() == jsonval.Bool {
		return p.value
	}
	s = s.enter(p.resource)
	d := p.resource.draft
	onlyRef := d.onlyRefCounts(p.value)
	members := make([]jsonval.Member, 0, len(p.value.Members()))
	var refs []jsonval.Value
	for _, member := range p.value.Members() {
		takes, standing := d.lookUp(member)
		pointer := p.pointer + "/" + member.Name
		switch {
		case onlyRef && member.Name != "$ref" && (member.Name != "description" || member.Value.Kind() != jsonval.String):
			continue
		case standing == ofAnotherDraft, standing == unknown && holdsRef(member.Value):
			continue // the first would come into force, and the second would dangle
		case !b.keyword(member, takes, pointer):
			continue
		}
		if isChoice(member) {
			member.Value = b.numberChoice(p, member.Value.Text())
		}
		childOwner := owner
		switch member.Name {
		case "$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary", "$defs", "definitions":
			continue
		case "$ref", "$dynamicRef", "$recursiveRef":
			refs = append(refs, jsonval.NewString(b.refer(p, member, s, owner)))
			if len(refs) == 1 {
				members = append(members, jsonval.Member{Name: "$ref", Value: refs[0]})
			}
			continue
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies":
		default:
			childOwner = nil
		}
		member.Value = takes.mapSubschemas(member.Value, pointer, func(sub jsonval.Value, at string) jsonval.Value {
			return b.copy(p.file.index(sub, at, p.resource), s, childOwner)
		})
		members = appendUpgraded(members, member, takes, p.value)
	}
	schema := jsonval.NewObject(members...)
	if len(refs) > 1 { // a $ref and a dynamic one, side by side
		second := jsonval.NewObject(jsonval.Member{Name: "$ref", Value: refs[1]})
		schema = schema.With("allOf", jsonval.NewArray(append(slices.Clone(schema.Get("allOf").Items()), second)...))
	}
	return schema
}

func holdsRef(v jsonval.Value) bool {
	return slices.ContainsFunc(v.Items(), holdsRef) ||
		slices.ContainsFunc(v.Members(), func(m jsonval.Member) bool { return m.Name == "$ref" || holdsRef(m.Value) })
}

// refer returns what a reference in the schema at from becomes in the bundle.
func (b *bundler) refer(from *place, ref jsonval.Member, s scope, owner *definition) string {
	text, pointer := ref.Value.Text(), from.pointer+"/"+ref.Name
	if address, _, _ := strings.Cut(text, "#"); draftAt(address) != 0 && from.file.resources[address] == nil {
		if _, err := newCompiler().Compile(text); err != nil {
			b.report(pointer, fmt.Sprintf("`%s` points to nothing", text), "remove what follows the `#` to refer to the whole meta-schema")
		}
		return text // the library carries the meta-schemas
	}
	p, anchor := b.resolve(from, pointer, text)
	if p == nil {
		return ""
	}
	if ref.Name == "$recursiveRef" {
		anchor = recursiveAnchor
	}
	if ref.Name != "$ref" && s[anchor] != nil && slices.Contains(p.resource.dynamic, anchor) {
		p = s[anchor]
	}
	d := b.define(p, s)
	if owner != nil {
		owner.direct = append(owner.direct, reference{d, b.file, pointer})
	}
	if d.name == "" {
		return "#"
	}
	return defsPrefix + d.name
}

// refuseLoops reports references that come back to a schema without having
// gone into a field or an item, which the standard leaves without a meaning.
func (b *bundler) refuseLoops() {
	open := map[*definition]bool{}
	var visit func(*definition)
	visit = func(d *definition) {
		if _, seen := open[d]; seen {
			return
		}
		open[d] = true
		for _, ref := range d.direct {
			if open[ref.to] {
				b.file = ref.file
				b.report(ref.pointer, "this reference leads back to itself, so checking a value would never end",
					"a schema may refer to itself only for one of its fields or items")
			}
			visit(ref.to)
		}
		open[d] = false
	}
	for _, d := range b.definitions {
		visit(d)
	}
}
