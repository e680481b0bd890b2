package schema

import (
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// Choice is an `enum` that is written as a template, and gets its values with each call.
type Choice struct {
	// File and Pointer say where the template is, as in a [Problem].
	File, Pointer string
	Template      string
	// Types are those of the `type` beside it, or AnyType.
	Types Types
}

// openEnums is what it takes to compile a schema again with values for its choices.
type openEnums struct {
	choices []Choice
	// numbered is the bundle, in which the `enum` of each choice is its position in choices.
	numbered jsonval.Value
	patterns map[string]jsonschema.Regexp
}

func isChoice(keyword jsonval.Member) bool {
	return keyword.Name == "enum" && strings.Contains(keyword.Value.Text(), "${")
}

// numberChoice records a choice in the schema at p, and returns its position.
func (b *bundler) numberChoice(p *place, template string) jsonval.Value {
	b.choices = append(b.choices, Choice{b.file, p.pointer + "/enum", template, declaredTypes(p.value)})
	return jsonval.NewInt(int64(len(b.choices) - 1))
}

// Choices returns the enums that have no values yet. Until they have, the
// schema takes any value of their types, and [Schema.Document] leaves them out.
func (s *Schema) Choices() []Choice { return s.open.choices }

// WithChoiceTypes returns the schema with those types for its choices, in order.
func (s *Schema) WithChoiceTypes(types []Types) (*Schema, []Problem) {
	open := s.open
	open.choices = slices.Clone(open.choices)
	for i := range open.choices {
		open.choices[i].Types = types[i]
	}
	return open.compile()
}

// WithChoices returns the schema with those values for its choices, in order.
// Repeats are dropped, and null is added where the choice's type has it.
func (s *Schema) WithChoices(lists []jsonval.Value) (*Schema, []Problem) {
	enums := make([]jsonval.Value, len(lists))
	for i, list := range lists {
		seen := make(valueSet, len(list.Items()))
		values := slices.DeleteFunc(slices.Clone(list.Items()), func(v jsonval.Value) bool { return !seen.add(v) })
		if s.open.choices[i].Types&Null != 0 {
			values = append(values, jsonval.Value{})
		}
		enums[i] = jsonval.NewArray(values...)
	}
	return fromBundle(s.open.fill(s.open.numbered, enums), s.open.patterns)
}

// compile returns the schema that takes whatever it could take with any values for its choices.
func (o openEnums) compile() (*Schema, []Problem) {
	if problems := o.inConditions(); problems != nil {
		return nil, problems
	}
	s, problems := fromBundle(o.fill(o.numbered, nil), o.patterns)
	if s != nil {
		s.open = o
	}
	return s, problems
}

// fill gives each choice in a part of the bundle its type and its enum, or no enum if there are none.
func (o openEnums) fill(schema jsonval.Value, enums []jsonval.Value) jsonval.Value {
	if schema.Kind() != jsonval.Object {
		return schema
	}
	var filled jsonval.Builder
	for _, member := range schema.Members() {
		if position, numbered := choiceIn(member); numbered {
			if types := o.choices[position].Types; types != AnyType && schema.Get("type").IsNull() {
				filled = filled.With("type", types.keyword())
			}
			if enums != nil {
				filled = filled.With("enum", enums[position])
			}
			continue
		}
		if member.Name == "oneOf" && enums == nil && o.reached(member.Value.Items()...) != nil {
			// Without their values, alternatives may overlap.
			if member.Name = "anyOf"; !schema.Get("anyOf").IsNull() {
				continue
			}
		}
		takes, _ := draft2020.lookUp(member)
		filled = filled.With(member.Name, takes.mapSubschemas(member.Value, "", func(sub jsonval.Value, _ string) jsonval.Value { return o.fill(sub, enums) }))
	}
	return filled.Value()
}

func choiceIn(keyword jsonval.Member) (position int64, found bool) {
	if keyword.Name != "enum" || keyword.Value.Kind() != jsonval.Number {
		return 0, false
	}
	return keyword.Value.Int64()
}

// reached returns a choice that is in the schemas or in what they refer to, or nil.
func (o openEnums) reached(schemas ...jsonval.Value) *Choice {
	followed := map[string]bool{}
	for next := slices.Clone(schemas); len(next) > 0; {
		schema := next[0]
		next = next[1:]
		if position, found := choiceIn(jsonval.Member{Name: "enum", Value: schema.Get("enum")}); found {
			return &o.choices[position]
		}
		if pointer, local := strings.CutPrefix(schema.Get("$ref").Text(), "#"); local && !followed[pointer] {
			target, _ := o.numbered.At(pointer)
			next, followed[pointer] = append(next, target), true
		}
		draft2020.eachSubschema(schema, "", func(sub jsonval.Value, _ string) { next = append(next, sub) })
	}
	return nil
}

// inConditions reports the choices that decide something other than which
// values are allowed. Without their values, the schema would refuse right answers.
func (o openEnums) inConditions() (problems []Problem) {
	var visit func(schema jsonval.Value, _ string)
	visit = func(schema jsonval.Value, _ string) {
		for _, keyword := range []string{"not", "if", "contains"} {
			if choice := o.reached(schema.Get(keyword)); choice != nil && (keyword != "contains" || !schema.Get("maxContains").IsNull()) {
				problems = append(problems, Problem{
					File: choice.File, Pointer: choice.Pointer, Message: "under `" + keyword + "`, an `enum` cannot take its values from the input",
					Help: "write a rule instead, such as `!(output.name in input.taken)`",
				})
			}
		}
		draft2020.eachSubschema(schema, "", visit)
	}
	visit(o.numbered, "")
	return problems
}

// keyword returns the `type` of a choice, which is text or a number.
func (t Types) keyword() jsonval.Value {
	switch {
	case t&String != 0:
		return jsonval.NewString("string")
	case t&Fraction != 0:
		return jsonval.NewString("number")
	}
	return jsonval.NewString("integer")
}
