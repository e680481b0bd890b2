package celrules

import (
	"context"
	"fmt"
	"slices"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// choice is the expression that gives an enum of the output its values.
type choice struct {
	list   template
	source string
	types  schema.Types // of each value
	path   check.Path   // of the list, if it is simply a part of the input
	reads  []check.Read
}

// ChoiceTypes returns the types of the output's choices. They come first,
// because every other expression is checked against them. [Compile] reports any mistakes.
func ChoiceTypes(intent *intentfile.Intent, schemas Schemas) (types []schema.Types) {
	variables := newVariables(schemas)
	c := newCompiler(&variables, intent, schemas)
	for _, written := range schemas.Choices {
		compiled, _ := c.choice(written)
		types = append(types, compiled.types)
	}
	return types
}

// Choice is an enum of the output that is written as a template.
type Choice struct {
	Template intentfile.Text
	// Types are those that the schema gives it, or any.
	Types schema.Types
}

func (c *compiler) choice(written Choice) (choice, []*check.Expr) {
	const help = "write `enum: '${input.categories}'`, where `categories` is a list of texts or of numbers"
	t, exprs := c.modelText(written.Template, "enum")
	unsure := choice{types: written.Types}
	if slices.ContainsFunc(exprs, func(e *check.Expr) bool { return !e.Valid() }) {
		return unsure, exprs
	}
	if !t.only() {
		c.errorf(written.Template.Span, "to add values of your own, write `${input.categories + [\"other\"]}`", "`enum` must be one `${...}` and nothing else")
		return unsure, exprs
	}
	e := exprs[0]
	items := eval.ItemsOf(e.Shape)
	types := written.Types
	switch {
	case types != schema.AnyType:
	case items.Types&schema.String != 0:
		types = schema.String
	default:
		types = items.Types & schema.Number
		if types&schema.Fraction != 0 {
			types = schema.Number
		}
	}
	switch usable := items.Types & (schema.String | schema.Number); {
	case eval.KindsOf(e.Shape)&eval.List == 0:
		c.errorf(e.Span(), help, "`enum` needs a list, but this is %s", eval.KindsOf(e.Shape))
	case items.Is(schema.Object):
		c.errorf(e.Span(), "pick one field of each, as in `${input.categories.map(c, c.name)}`", "each choice must be text or a number, but here each is an object")
	case usable == 0:
		c.errorf(e.Span(), help, "each choice must be text or a number, but here each is %s", eval.KindsOf(items))
	case usable&types == 0:
		c.errorf(e.Span(), "remove `type`: it follows from the list", "`type` asks for %s, but each of these choices is %s", types, usable)
	default:
		return choice{t, check.OneLine(e.Source()), types, e.Path, e.AllReads()}, exprs
	}
	return unsure, exprs
}

// ChoiceError is a list from which no choice can be offered.
type ChoiceError struct {
	// Path is the JSON Pointer of the part of the input that the list comes from.
	Path, Message string
}

// Choices returns the values of each of the output's choices, as a list that is not empty.
func (p *Program) Choices(ctx context.Context, vars Vars) ([]jsonval.Value, *ChoiceError) {
	s := p.state(ctx, Vars{Input: vars.Input, Now: vars.Now})
	lists := make([]jsonval.Value, len(p.prompt.choices))
	for i, choice := range p.prompt.choices {
		var problem string
		if lists[i], problem = choice.values(s); problem != "" {
			failure := &ChoiceError{Message: problem}
			if len(choice.reads) > 0 && choice.reads[0].Path.Within(check.InputPath) {
				failure.Path = choice.reads[0].Path.Fixed().Pointer()
			}
			return nil, failure
		}
	}
	return lists, nil
}

func (c *choice) values(s *eval.State) (list jsonval.Value, problem string) {
	list, err := evalJSON(s, c.list.holes[0].code)
	switch {
	case err != nil:
		return list, c.list.failure(c.list.holes[0], err).Error()
	case list.Kind() != jsonval.Array && !list.IsNull():
		return list, fmt.Sprintf("%s gives the values to choose from, so it must be a list.", c.source)
	case len(list.Items()) == 0:
		return list, fmt.Sprintf("%s is empty, so there is nothing to choose from. Give it at least one value.", c.source)
	}
	types := c.types & (schema.String | schema.Number)
	for i, item := range list.Items() {
		if !types.Admits(item) {
			return list, fmt.Sprintf("%s gives the values to choose from, so each must be %s, but number %d is %s.", c.source, types, i+1, schema.TypeOf(item))
		}
	}
	return list, ""
}

// withoutChoices returns the input less the lists that the output's schema shows whole.
func (p *promptPlan) withoutChoices(s *eval.State, input jsonval.Value) jsonval.Value {
	for _, choice := range p.choices {
		for _, read := range choice.reads {
			list, _ := input.At(read.Path.Pointer())
			if read.Path.Within(check.InputPath) && list.Kind() == jsonval.Array && (read.Path == choice.path || choice.offersAll(s, list.Items())) {
				input = without(input, jsonval.Tokens(read.Path.Pointer()))
			}
		}
	}
	return input
}

func (c *choice) offersAll(s *eval.State, values []jsonval.Value) bool {
	list, _ := c.values(s)
	offered := make(map[string]bool, len(list.Items()))
	for _, item := range list.Items() {
		offered[item.Text()] = true
	}
	return !slices.ContainsFunc(values, func(v jsonval.Value) bool { return v.Kind() >= jsonval.Array || !offered[v.Text()] })
}

// without returns v less the member at the end of steps, and less any object that this leaves empty.
func without(v jsonval.Value, steps []string) jsonval.Value {
	if len(steps) == 0 {
		return jsonval.Value{}
	}
	if v.Kind() != jsonval.Object {
		return v
	}
	if rest := without(v.Get(steps[0]), steps[1:]); !rest.IsNull() {
		return v.With(steps[0], rest)
	}
	members := slices.DeleteFunc(slices.Clone(v.Members()), func(m jsonval.Member) bool { return m.Name == steps[0] })
	if len(members) == 0 {
		return jsonval.Value{}
	}
	return jsonval.NewObject(members...)
}
