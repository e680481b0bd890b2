// Package describe turns intents into what other programs read: schemas set
// into a larger document, names that other systems accept, and OpenAPI.
package describe

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
)

// Live returns the revisions in a scope that are serving now, by name.
func Live(catalog *loader.Catalog, scope spec.Scope) []*loader.Revision {
	var live []*loader.Revision
	for _, status := range catalog.Status() {
		if status.Live != nil && scope.Includes(status.Name) {
			live = append(live, status.Live)
		}
	}
	return live
}

// Names gives each intent the name that spell makes of its own. Where two
// would share one, each that was respelled gets a hash of its own name added,
// so the outcome does not depend on their order and all replicas agree.
func Names(intents []*loader.Revision, spell func(string) string) []string {
	names, uses := make([]string, len(intents)), map[string]int{}
	for i, intent := range intents {
		names[i] = spell(intent.Name())
		uses[names[i]]++
	}
	for i, intent := range intents {
		if uses[names[i]] > 1 && names[i] != intent.Name() {
			names[i] = Hashed(names[i], intent.Name())
		}
	}
	return names
}

// HashedLength is the most characters that [Hashed] returns.
const HashedLength = 64

// Hashed returns an ASCII spelling, shortened if need be, with a hash of the name that it stands for.
func Hashed(spelling, name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s_%x", HashedLength-9, spelling, sum[:4])
}

// Schema returns the document of an input or context schema, as an object.
func Schema(s *schema.Schema) jsonval.Value {
	if s == nil {
		return jsonval.NewObject()
	}
	return AsObject(s.Document())
}

// Output returns the schema of an intent's answer.
func Output(p *loop.Pipeline) jsonval.Value {
	if p.Output == nil {
		return Object{}.Text("type", "string").Value()
	}
	return Schema(p.Output)
}

// AsObject spells out the schemas true and false, which many readers refuse.
func AsObject(s jsonval.Value) jsonval.Value {
	switch {
	case s.Kind() != jsonval.Bool:
		return s
	case s.Bool():
		return jsonval.NewObject()
	default:
		return Object{}.With("not", jsonval.NewObject()).Value()
	}
}

// IsRequired reports whether a call that gives no input or context would be
// refused by that schema. As in the engine, nothing counts as an empty object
// where only an object will do.
func IsRequired(s *schema.Schema) bool {
	if s == nil {
		return false
	}
	var nothing jsonval.Value
	if s.Shape().Types == schema.Object {
		nothing = jsonval.NewObject()
	}
	return len(s.Check(nothing, "")) > 0
}

// Rebase splits a schema document from its definitions, for use inside another
// document. References then lead to root, or to defs followed by a definition's name.
func Rebase(document jsonval.Value, root, defs string) (rebased jsonval.Value, definitions []jsonval.Member) {
	var members []jsonval.Member
	for _, member := range (rebaser{root, defs}).schema(document).Members() {
		if member.Name == "$defs" {
			definitions = member.Value.Members()
		} else {
			members = append(members, member)
		}
	}
	return jsonval.NewObject(members...), definitions
}

type rebaser struct{ root, defs string }

func (r rebaser) schema(s jsonval.Value) jsonval.Value {
	if s.Kind() == jsonval.Array {
		items := make([]jsonval.Value, len(s.Items()))
		for i, item := range s.Items() {
			items[i] = r.schema(item)
		}
		return jsonval.NewArray(items...)
	}
	return MapMembers(s, func(keyword string, value jsonval.Value) jsonval.Value {
		switch keyword {
		case "$ref":
			return r.reference(value)
		case "const", "enum", "default", "examples": // data, in which "$ref" is only a name
			return value
		case "properties", "patternProperties", "dependentSchemas", "$defs": // names, in which "enum" is only a name
			return MapMembers(value, func(_ string, s jsonval.Value) jsonval.Value { return r.schema(s) })
		default:
			return r.schema(value)
		}
	})
}

func (r rebaser) reference(ref jsonval.Value) jsonval.Value {
	if name, ok := strings.CutPrefix(ref.Text(), "#/$defs/"); ok {
		return jsonval.NewString(r.defs + name)
	}
	if ref.Text() == "#" {
		return jsonval.NewString(r.root)
	}
	return ref
}
