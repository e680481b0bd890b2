package gotype

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Derive returns a JSON Schema that t fits. The error names each Go field or
// type that has no schema, and each tag that would check nothing.
func Derive(t reflect.Type) (jsonval.Value, error) {
	root := planFor(t).target().typ
	d := &deriver{root: root, where: t.String(), open: map[reflect.Type]bool{}, refs: map[reflect.Type]string{}, defs: jsonschema.Definitions{}}
	d.library = jsonschema.Reflector{Anonymous: true, DoNotReference: true, Mapper: d.schemaOf}
	s := d.reflect(root)
	s.Definitions = d.defs
	if len(d.problems) == 0 {
		d.lint(s) // for what a JSONSchema method of t itself gave
	}
	if len(d.problems) > 0 {
		return jsonval.Value{}, errors.Join(d.problems...)
	}
	return marshalSchema(s)
}

// deriver lets the jsonschema library read types and tags, and steps in where
// the library would disagree with [Encode] and [Decode].
type deriver struct {
	library jsonschema.Reflector
	// leave is a type to hand back to the library, the next time that it asks.
	leave reflect.Type

	root     reflect.Type
	open     map[reflect.Type]bool   // the types being described, which a recursive one comes back to
	refs     map[reflect.Type]string // the names of those in defs
	defs     jsonschema.Definitions
	where    string // the field being described
	problems []error
}

func (d *deriver) reflect(t reflect.Type) *jsonschema.Schema {
	s := d.library.ReflectFromType(t)
	s.Version = ""
	return s
}

func (d *deriver) byLibrary(t reflect.Type) *jsonschema.Schema {
	d.leave = t
	return d.reflect(t)
}

// schemaOf answers the library's question about each type that it meets.
func (d *deriver) schemaOf(t reflect.Type) *jsonschema.Schema {
	if t == d.leave {
		d.leave = nil
		return nil
	}
	value := reflect.New(t).Interface()
	if custom, ok := value.(interface{ JSONSchema() *jsonschema.Schema }); ok {
		return new(*custom.JSONSchema()) // a copy, as tags are written into it
	}
	switch {
	case d.open[t] && t == d.root:
		return &jsonschema.Schema{Ref: "#"}
	case d.open[t] && d.refs[t] == "":
		d.refs[t] = "type" + strconv.Itoa(len(d.refs)+1)
	case d.refs[t] == "":
		d.open[t] = t.Name() != "" // a cycle has a name in it, and tags do not reach through a $ref
		p := planFor(t)
		s := d.describe(p)
		delete(d.open, t)
		if custom, ok := value.(interface{ JSONSchemaExtend(*jsonschema.Schema) }); ok && p.form != list && p.form != mapping {
			custom.JSONSchemaExtend(s) // the library has done so for those
		}
		if d.refs[t] == "" {
			return s
		}
		d.defs[d.refs[t]] = s
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + d.refs[t]}
}

func (d *deriver) describe(p *plan) *jsonschema.Schema {
	switch {
	case p.decimal != nil && p.decimal.holds == schema.Integer:
		return &jsonschema.Schema{Type: "integer"}
	case p.decimal != nil && !p.decimal.mayBeCode() || p.form == number || p.form == float && p.reads == noMethod:
		return &jsonschema.Schema{Type: "number"}
	case p.reads == textMethod || p.reads == noMethod && p.writes == textMethod:
		return &jsonschema.Schema{Type: "string"}
	case (p.reads == jsonMethod || p.writes == jsonMethod) && !p.hasTags():
		if zero, err := tryWriting(p.typ); err == nil && zero.Kind() == jsonval.String {
			return &jsonschema.Schema{Type: "string"}
		}
		return d.refuse("the methods of "+p.typ.String()+" hide what its JSON looks like", "give it a method `JSONSchema() *jsonschema.Schema`")
	case p.typ == reflect.TypeFor[time.Duration]():
		return d.refuse("a model cannot know that a time.Duration counts nanoseconds", "use a number, with the unit in its name")
	}
	switch p.form {
	case boolean:
		return &jsonschema.Schema{Type: "boolean"}
	case signed:
		return &jsonschema.Schema{Type: "integer"}
	case unsigned:
		return &jsonschema.Schema{Type: "integer", Minimum: "0"}
	case text:
		if p.base64 {
			return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
		}
		return &jsonschema.Schema{Type: "string"}
	case instant:
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case tree, raw, dynamic:
		return &jsonschema.Schema{}
	case list, mapping:
		return d.byLibrary(p.typ)
	case record:
		return d.record(p)
	default:
		return d.refuse("JSON has no form for the type "+p.typ.String(), "use another type, or tag the field `json:\"-\"`")
	}
}

// record shows the library one field at a time, since it knows neither which
// of several embedded fields wins nor which one a mistake belongs to.
func (d *deriver) record(p *plan) *jsonschema.Schema {
	if len(p.fields) == 0 && p.typ.NumField() > 0 {
		return d.refuse(p.typ.String()+" has no field that JSON can see", "start the names of its fields with a capital letter")
	}
	defer func(outer string) { d.where = outer }(d.where)
	owner := cmp.Or(p.typ.Name(), d.where)
	s := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	for _, f := range p.fields {
		d.where = owner + "." + f.goName
		property, required := d.field(f, p.typ.FieldByIndex(f.index).Tag)
		s.Properties.Set(f.name, property)
		if required {
			s.Required = append(s.Required, f.name)
		}
	}
	return s
}

func (d *deriver) field(f field, tag reflect.StructTag) (s *jsonschema.Schema, required bool) {
	before := len(d.problems)
	keywords := d.readTag(tag)
	if len(d.problems) > before {
		return &jsonschema.Schema{}, false
	}
	defer func() {
		if panicked := recover(); panicked != nil { // the library's, at some tags
			s = d.refuse(fmt.Sprintf("no schema can be made from its type and tag (%v)", panicked), "check that the keywords suit the type")
		}
	}()
	name := `json:"f" ` // the first tag of a key wins
	if f.plan.form == quoted {
		name = `json:"f,string" `
	}
	alone := reflect.StructOf([]reflect.StructField{{Name: "F", Type: f.plan.typ, Tag: reflect.StructTag(name) + tag}})
	s = d.byLibrary(alone).Properties.Value("f")
	if keywords.has("nullable") {
		s = s.OneOf[0]
	}
	if len(d.problems) == before { // otherwise these would only echo a mistake
		d.vet(keywords, s, f.plan.typ)
	}
	if required = keywords.has("required"); required && f.plan.typ.Kind() == reflect.Interface {
		s = &jsonschema.Schema{AllOf: []*jsonschema.Schema{s}, Not: &jsonschema.Schema{Type: "null"}}
	}
	if keywords.has("nullable") || f.plan.nullable() && !required {
		s = orNull(s)
	}
	return s, required || !f.omitEmpty && !f.omitZero
}

func orNull(s *jsonschema.Schema) *jsonschema.Schema {
	either := &jsonschema.Schema{Description: s.Description, AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	s.Description = ""
	return either
}

func (d *deriver) lint(s *jsonschema.Schema) {
	written, err := marshalSchema(s)
	if err != nil {
		d.refuse("its schema is not JSON", "write each number as JSON does, such as 0.5")
		return
	}
	for _, problem := range schema.Lint(written) {
		d.refuse(problem.Message, problem.Help)
	}
}

func marshalSchema(s *jsonschema.Schema) (jsonval.Value, error) {
	encoded, err := json.Marshal(s)
	if err != nil {
		return jsonval.Value{}, err
	}
	return jsonval.Parse(string(encoded))
}

// refuse notes a problem, and returns a schema to go on with.
func (d *deriver) refuse(problem, help string) *jsonschema.Schema {
	d.problems = append(d.problems, fmt.Errorf("%s: %s; %s", d.where, problem, help))
	return &jsonschema.Schema{}
}
