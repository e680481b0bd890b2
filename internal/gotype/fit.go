package gotype

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Misfit is one way in which a Go type and a schema disagree.
type Misfit struct {
	// Path leads to the field through the schema, with "" for the elements of a list or map.
	Path          []string
	Message, Help string
	// Possible marks a misfit that depends on the values that the app sends.
	Possible bool
}

// FitsOutput says why values of that shape cannot be read into t without a
// field silently staying zero. Fields that only the schema has are fine.
func FitsOutput(t reflect.Type, shape *schema.Shape) []Misfit {
	return fit(t, shape, "output").misfits
}

// FitsInput says why values of t would be refused by a schema of that shape.
// root is "input" or "context".
func FitsInput(t reflect.Type, shape *schema.Shape, root string) []Misfit {
	return fit(t, shape, root).misfits
}

// Retyped says where an edit changes the JSON type of a value that t reads or
// writes through its own methods, or takes choices away from a value that t
// writes. The Go type does not show what the app can handle or send there, so
// the known shape is all there is to go by. root is "input", "context" or "output".
func Retyped(t reflect.Type, known, edited *schema.Shape, root string) []Misfit {
	before, after := fit(t, known, root), fit(t, edited, root)
	f := fitter{root: root}
	for _, now := range after.unproven {
		i := slices.IndexFunc(before.unproven, func(was unproven) bool { return slices.Equal(was.path, now.path) })
		if i < 0 {
			continue
		}
		was := before.unproven[i]
		kept := now.types&^(was.types|now.proven) == 0
		if !after.reading {
			kept = was.types&^now.types == 0 || now.proven != 0 && now.proven&^now.types == 0
		}
		if !kept {
			f.suspect(now.path, fmt.Sprintf("was %s and is now %s, which the Go type %s is not known to fit", was.types, now.types, now.goName))
		}
	}
	for _, now := range after.sent {
		i := slices.IndexFunc(before.sent, func(was sent) bool { return slices.Equal(was.path, now.path) })
		if i < 0 || now.choices == nil {
			continue
		}
		was, kept := before.sent[i].choices, map[string]bool{}
		for _, choice := range now.choices {
			kept[choice.String()] = true
		}
		if gone := slices.IndexFunc(was, func(v jsonval.Value) bool { return !kept[v.String()] }); gone >= 0 {
			f.suspect(now.path, fmt.Sprintf("no longer allows %s, which the Go type %s may hold", was[gone].Brief(), now.goName))
		} else if was == nil {
			f.suspect(now.path, "now allows only some values, but the Go type "+now.goName+" may hold any")
		}
	}
	return f.misfits
}

func fit(t reflect.Type, shape *schema.Shape, root string) *fitter {
	f := &fitter{root: root, reading: root == "output", seen: map[pairing]bool{}}
	f.value(planFor(t), shape, nil, t.String())
	return f
}

// unproven is a place where a type's own methods are trusted to fit.
type unproven struct {
	path   []string
	goName string
	types  schema.Types // of the schema, less null
	proven schema.Types // those that the Go type is known to hold
}

// sent is a place where the app writes a value.
type sent struct {
	path    []string
	goName  string
	choices []jsonval.Value // nil if the schema lists none
}

type pairing struct {
	plan  *plan
	shape *schema.Shape
}

type fitter struct {
	root     string
	reading  bool // values flow from the schema to Go
	seen     map[pairing]bool
	misfits  []Misfit
	unproven []unproven
	sent     []sent
}

var jsonTypes = map[form]schema.Types{
	boolean: schema.Boolean, signed: schema.Integer, unsigned: schema.Integer, float: schema.Number, number: schema.Number,
	text: schema.String, instant: schema.String, quoted: schema.String, list: schema.Array, mapping: schema.Object, record: schema.Object,
}

// value compares one Go value, which goName describes, with its place in the schema.
func (f *fitter) value(p *plan, shape *schema.Shape, path []string, goName string) {
	p = p.target()
	if p.form == tree || p.form == raw || p.form == dynamic || f.seen[pairing{p, shape}] {
		return
	}
	form, method := p.form, p.writes
	if f.reading {
		method = p.reads
	}
	holds := jsonTypes[form]
	switch {
	case p.decimal != nil:
		form, holds = number, p.decimal.holds
	case method == textMethod:
		form, holds = text, schema.String
	// A struct with json tags is taken to mean them, as those that wrap the standard decoding do.
	case method == jsonMethod && (shape.Types&schema.Object == 0 || !p.hasTags()):
		f.unproven = append(f.unproven, unproven{path, goName, shape.Types &^ schema.Null, 0})
		return
	}
	f.seen[pairing{p, shape}] = form == record // only records can recur, and others must be reported at each place

	fits := holds != 0 && shape.Types&holds == holds
	if f.reading {
		fits = shape.Is(holds)
	}
	if p.decimal != nil && shape.Format == "" { // its digits may travel as a string
		fits = fits || shape.Is(holds|schema.String) && shape.Types&schema.String != 0
	}
	if fits && (p.decimal != nil || method == jsonMethod) {
		f.unproven = append(f.unproven, unproven{path, goName, shape.Types &^ schema.Null, holds})
	}
	if fits && !f.reading {
		f.sent = append(f.sent, sent{path, goName, shape.Enum})
	}
	switch {
	case !fits:
		f.report(path, fmt.Sprintf("is %s, which does not fit the Go type %s", shape.Types, goName),
			"keep the type that the app expects, or have a developer change the Go type first")
	case f.reading && form == instant && shape.Format != "date" && shape.Format != "date-time":
		f.report(path, "is any text, but the Go type "+goName+" needs a date", "make it `date` or `date-time`")
	case !f.reading && form == text && shape.Format != "":
		f.suspect(path, "must be in the format `"+shape.Format+"`, but the Go type "+goName+" is any text")
	case form == record:
		f.record(p, shape, path)
	case form == list:
		f.element(p, shape.Items, append(slices.Clip(path), ""), goName)
	case form == mapping:
		for _, declared := range shape.Fields {
			f.element(p, declared.Shape, append(slices.Clip(path), declared.Name), goName)
		}
		f.element(p, shape.Others, append(slices.Clip(path), ""), goName)
	}
}

func (f *fitter) element(container *plan, shape *schema.Shape, path []string, goName string) {
	if shape == nil {
		return
	}
	if f.reading && shape.Types&schema.Null != 0 && !container.elem.nilable() {
		f.report(path, "may be null, which the Go type "+goName+" cannot hold", "do not allow null here, or have a developer use pointers")
		return
	}
	if !f.seen[pairing{container, shape}] { // a type such as `type T []T` recurs with no record
		f.seen[pairing{container, shape}] = true
		f.value(container.elem, shape, path, goName)
	}
}

func (f *fitter) record(p *plan, shape *schema.Shape, path []string) {
	owner := cmp.Or(p.typ.Name(), "struct")
	for _, goField := range p.fields {
		at := append(slices.Clip(path), goField.name)
		goName := fmt.Sprintf("%s.%s (%s)", owner, goField.goName, goField.plan.typ)
		optional := goField.plan.nilable() || goField.omitEmpty || goField.omitZero
		switch declared := shape.Field(goField.name); {
		case declared == nil && !f.reading && shape.Others != nil:
			f.value(goField.plan, shape.Others, at, goName)
		case declared == nil:
			f.undeclared(at, goName, p, shape)
		case f.reading && !optional && (!declared.Required || declared.Shape.Types&schema.Null != 0):
			f.report(at, "may be missing or null, but the Go type "+goName+" always needs a value",
				"make it required and not null, or have a developer make the Go field a pointer or `omitempty`")
		default:
			if !f.reading && declared.Required && (goField.omitEmpty || goField.omitZero || goField.plan.nullable() && declared.Shape.Types&schema.Null == 0) {
				f.suspect(at, "is required, but the Go type "+goName+" may leave it out")
			}
			f.value(goField.plan, declared.Shape, at, goName)
		}
	}
	for _, declared := range shape.Fields {
		if !f.reading && declared.Required && !p.has(declared.Name) {
			f.report(append(slices.Clip(path), declared.Name), "is required, but the Go type "+owner+" has no such field",
				fmt.Sprintf("make it optional (`%s?`) until the app sends it", declared.Name))
		}
	}
}

func (f *fitter) undeclared(path []string, goName string, p *plan, shape *schema.Shape) {
	name := path[len(path)-1]
	help := fmt.Sprintf("keep `%s` in the schema until the app no longer uses it", name)
	if similar := diag.Closest(name, slices.DeleteFunc(shape.FieldNames(), p.has)); similar != "" {
		help += fmt.Sprintf(", or have a developer tag the Go field `json:%q`", similar)
	}
	f.report(path, "is not in the schema, but the Go type "+goName+" uses it", help)
}

func (p *plan) has(name string) bool {
	return slices.ContainsFunc(p.fields, func(f field) bool { return f.name == name })
}

func (f *fitter) suspect(path []string, problem string) {
	f.report(path, problem, "keep it as it was while this app runs; once a developer has confirmed what the app sends, make the change with a restart")
	f.misfits[len(f.misfits)-1].Possible = true
}

func (f *fitter) report(path []string, problem, help string) {
	steps := []string{f.root}
	for _, step := range path {
		steps = append(steps, cmp.Or(step, "[]"))
	}
	subject := strings.ReplaceAll(strings.Join(steps, "."), ".[]", "[]")
	f.misfits = append(f.misfits, Misfit{Path: path, Message: "`" + subject + "` " + problem, Help: help})
}
