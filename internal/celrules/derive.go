package celrules

import (
	"errors"
	"slices"
	"strconv"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

// Derived is a field of the output that has `from`.
type Derived struct {
	// Path has the names that lead to it, with "" for each item of a list.
	Path []string
	From intentfile.Text
}

func (d Derived) target() check.Path {
	path := check.OutputPath
	for _, step := range d.Path {
		if step == "" {
			step = check.AnyStep
		}
		path = path.Join(step)
	}
	return path
}

// in returns the field in the output's shape, and the shape of the innermost list item that holds it, or nil.
func (d Derived) in(shape *schema.Shape) (field schema.Field, item *schema.Shape) {
	for _, step := range d.Path {
		if step == "" {
			shape = eval.ItemsOf(shape)
			item = shape
		} else if found := shape.Field(step); found != nil {
			field, shape = *found, found.Shape
		} else { // the schema has errors
			field, shape = schema.Field{Shape: schema.Anything}, schema.Anything
		}
	}
	return field, item
}

// DerivedShapes returns the shape of each field with `from` whose type is not written, and nil for
// the others. Every other expression is checked against them. [Compile] reports any mistakes.
func DerivedShapes(intent *intentfile.Intent, schemas Schemas) []*schema.Shape {
	shapes, variables := make([]*schema.Shape, len(schemas.Derived)), newVariables(schemas)
	for i, written := range schemas.Derived {
		if field, _ := written.in(variables.output); eval.IsOpen(field.Shape) {
			// The names under `let` are typed anew, since they may use the fields before this one.
			shape := *newCompiler(&variables, intent, schemas).from(written).Shape
			shape.Types &^= schema.Null
			shapes[i], variables.output = &shape, replaced(variables.output, written.Path, &shape)
		}
	}
	return shapes
}

// replaced returns a shape that has another at the end of a path.
func replaced(shape *schema.Shape, path []string, with *schema.Shape) *schema.Shape {
	if len(path) == 0 {
		return with
	}
	changed := *shape
	changed.Fields = slices.Clone(shape.Fields)
	if path[0] == "" {
		changed.Items = replaced(eval.ItemsOf(shape), path[1:], with)
	} else if field := changed.Field(path[0]); field != nil {
		field.Shape = replaced(field.Shape, path[1:], with)
	}
	return &changed
}

// derivation works out one field with `from`, at every place where it stands.
type derivation struct {
	assignment
	path         []string
	item         *schema.Shape
	code         *eval.Expr
	optional     bool
	readsPrivate bool
	reason       string
	ofSteps      *StepField // nil unless it draws on a step's answer
}

func (c *compiler) from(written Derived) *check.Expr {
	scope := c.scope
	_, item := written.in(c.output)
	if item != nil {
		last := len(written.Path) - 1
		for written.Path[last] != "" {
			last--
		}
		element, index := check.ItemOf(check.Info{Shape: eval.ListOf(item), Sources: check.Output | check.Item, Path: Derived{Path: written.Path[:last]}.target()})
		scope = scope.With(map[string]check.Variable{"item": {Info: element, Op: eval.Read(eval.Item)}, "index": {Info: index, Op: eval.Index}})
	}
	return c.expression(scope, written.From, check.Want{Repeated: item != nil})
}

func (c *compiler) derivation(written Derived) derivation {
	field, item := written.in(c.output)
	e, target := c.from(written), written.target()
	c.refuseUnsettled(e.AllReads(), written.From.Span, "a field with `from` can use only those above it")
	e.Assignable(target.String(), eval.Either(field.Shape, eval.NullShape), &c.problems)
	d := derivation{
		assignment: assignment{target: target, fromAnswer: e.Sources&check.Output != 0, fact: e.Fact()},
		path:       written.Path, item: item, code: e.Code, optional: !field.Required, readsPrivate: c.drawsOnContext(&e.Info),
		reason: "Worked out from " + eval.Shorten(check.OneLine(e.Source()), longestSource),
	}
	d.ofSteps = stepFieldOf(target, e)
	if risks := e.Risks; field.Required {
		if field.Shape.Types&schema.Null == 0 {
			d.code, risks = e.Required()
		}
		c.risks = append(c.risks, risks...)
	}
	if d.readsPrivate {
		c.fromContext = append(c.fromContext, target)
	}
	c.settled++
	return d
}

// refuseUnsettled reports a use of a field with `from` that has no value yet.
func (c *compiler) refuseUnsettled(reads []check.Read, at diag.Span, help string) {
	for _, later := range c.derived[c.settled:] {
		if slices.ContainsFunc(reads, func(read check.Read) bool { return read.Path.Within(later) }) {
			c.errorf(at, help, "`%s` has `from`, and is not worked out yet when this needs it", later)
			return
		}
	}
}

// place is where a field with `from` belongs in an answer, and what stands there.
type place struct {
	pointer string
	value   jsonval.Value
	filled  bool
}

func (d *derivation) placesIn(answer jsonval.Value) (places []place) {
	rewrite(answer, d.path, "", func(int, jsonval.Value) {}, func(holder jsonval.Value, name, pointer string) jsonval.Value {
		value, filled := holder.Lookup(name)
		places = append(places, place{pointer, value, filled})
		return holder
	})
	return places
}

// Unasked returns the JSON Pointers of the fields with `from` that an answer holds.
func (p *Program) Unasked(answer jsonval.Value) (pointers []string) {
	for i := range p.derivations {
		for _, at := range p.derivations[i].placesIn(answer) {
			if at.filled {
				pointers = append(pointers, at.pointer)
			}
		}
	}
	return pointers
}

// Rework works the fields with `from` out again in a person's correction of a held answer, but for those that the person changed.
func (a *Attempt) Rework(corrected, held jsonval.Value) (jsonval.Value, []Finding) {
	changed := map[string]bool{}
	for i := range a.program.derivations {
		d := &a.program.derivations[i]
		before, now := d.placesIn(held), d.placesIn(corrected)
		// Once items have come or gone, only its value tells that a field was left alone.
		was := map[string]bool{}
		for _, at := range before {
			was[at.value.String()] = true
		}
		for n, at := range now {
			if len(now) == len(before) {
				changed[at.pointer] = !at.value.Equal(before[n].value)
			} else {
				changed[at.pointer] = at.filled && !was[at.value.String()]
			}
		}
	}
	result := Adjusted{Value: corrected}
	findings := a.derive(&result, changed)
	return result.Value, findings
}

// rewrite returns v with each object that holds the end of the path changed. It calls enter for the items on the way.
func rewrite(v jsonval.Value, path []string, pointer string, enter func(int, jsonval.Value), change func(holder jsonval.Value, name, pointer string) jsonval.Value) jsonval.Value {
	switch step := path[0]; {
	case step == "" && v.Kind() == jsonval.Array:
		items := slices.Clone(v.Items())
		for i, item := range items {
			enter(i, item)
			items[i] = rewrite(item, path[1:], jsonval.Join(pointer, strconv.Itoa(i)), enter, change)
		}
		return jsonval.NewArray(items...)
	case step == "" || v.Kind() != jsonval.Object:
	case len(path) == 1:
		return change(v, step, jsonval.Join(pointer, step))
	case !v.Get(step).IsNull():
		return v.With(step, rewrite(v.Get(step), path[1:], jsonval.Join(pointer, step), enter, change))
	}
	return v
}

// derive adds the fields with `from` to the value, and never to what a model is shown. It leaves alone those whose pointers are kept.
func (a *Attempt) derive(result *Adjusted, kept map[string]bool) []Finding {
	for i := range a.program.derivations {
		d, s := &a.program.derivations[i], a.state
		var failedAt string
		var failure error
		s.Bind(eval.Output, result.Value, a.program.output)
		enter := func(index int, item jsonval.Value) { s.BindElement(item, d.item, index) }
		value := rewrite(result.Value, d.path, "", enter, func(holder jsonval.Value, name, pointer string) jsonval.Value {
			if failure != nil || kept[pointer] {
				return holder
			}
			to, err := d.evaluate(s)
			if failedAt, failure = pointer, err; err != nil || d.optional && to.IsNull() {
				return holder.Without(name)
			}
			s.Keep(recordBytes)
			result.Changes = append(result.Changes, Change{Path: pointer, To: to, Reason: d.reason, Derived: true, by: &d.assignment})
			return holder.With(name, to)
		})
		if failure != nil {
			if findings := a.rejections(result.Value); findings != nil {
				return findings
			}
			at := check.OutputPath + check.Path(failedAt)
			return a.unmade("`"+at.String()+"` could not be worked out", at, a.program.causeOf(failure), d.readsPrivate, result.Value)
		}
		result.Value = value
	}
	return nil
}

// rejections returns the findings of the rules that turn down what the model wrote.
// They say what to mend better than a field that could not be worked out from it.
func (a *Attempt) rejections(output jsonval.Value) (findings []Finding) {
	for i := range a.program.rules {
		if r := &a.program.rules[i]; !r.readsDerived && (r.onFail.ReachesModel() || r.onFail == spec.Stop) {
			findings = append(findings, a.refusalsBy(r, output)...)
		}
	}
	return findings
}

func (d *derivation) evaluate(s *eval.State) (jsonval.Value, error) {
	s.Setting = true
	defer func() { s.Setting = false }()
	value, err := evalJSON(s, d.code)
	if failure, ok := errors.AsType[*eval.Failure](err); ok && d.optional && failure.Absent && !failure.Undeclared {
		return jsonval.Value{}, nil
	}
	return value, err
}
