package compile

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/parse"
)

// errReported stands for a schema file whose own problems are on the list.
var errReported = errors.New("the file has errors of its own")

// schema compiles a schema of the intent's own file. One with problems comes
// back with the faulty parts taking any value, so that rules and examples are
// still checked against the rest.
func (c *compiler) schema(data *intentfile.Data) *schema.Schema {
	if data == nil {
		return nil
	}
	own := c.Files[0].Path
	source := schema.Source{Path: own, Load: c.loadSchema}
	document := data.Value
	if document.IsNull() {
		document = jsonval.NewObject()
	}
	if !isJSON(own) {
		document = c.reportSchema(data, document, schema.Lint(document))
	}
	// A round can stop short of some problems, which the next one finds.
	for range 5 {
		compiled, problems := schema.Compile(document, source)
		if compiled != nil {
			return compiled
		}
		document = c.reportSchema(data, document, problems)
		if slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.File != "" }) {
			break
		}
	}
	anything, _ := schema.Compile(jsonval.NewObject(), source)
	return anything
}

// reportSchema places problems, and returns document without the parts that have them.
func (c *compiler) reportSchema(data *intentfile.Data, document jsonval.Value, problems []schema.Problem) jsonval.Value {
	for _, problem := range problems {
		in := data
		if problem.File == "" {
			document = blank(document, jsonval.Tokens(problem.Pointer))
		} else if referred := c.referred[problem.File]; referred != nil {
			in = referred
		}
		if strings.Contains(problem.Message, errReported.Error()) {
			continue
		}
		key, span := in.Locate(problem.Pointer)
		if problem.AtKey {
			span = key
		}
		c.report(diag.Errorf(span, "%s", problem.Message).WithHelp("%s", problem.Help))
	}
	return document
}

// blank replaces the innermost schema on the way to a keyword by one that takes any value.
func blank(document jsonval.Value, tokens []string) jsonval.Value {
	if len(tokens) == 0 {
		return jsonval.NewObject()
	}
	keyword, rest := tokens[0], tokens[1:]
	inner := document.Get(keyword)
	switch {
	case len(rest) == 0 || inner.IsNull():
	case slices.Contains([]string{"properties", "$defs", "definitions"}, keyword) && inner.Kind() == jsonval.Object:
		return document.With(keyword, inner.With(rest[0], blank(inner.Get(rest[0]), rest[1:])))
	case keyword == "items" || keyword == "additionalProperties":
		return document.With(keyword, blank(inner, rest))
	}
	if definitions := document.Get("$defs"); definitions.Kind() == jsonval.Object {
		return jsonval.NewObject().With("$defs", definitions)
	}
	return jsonval.NewObject()
}

func (c *compiler) loadSchema(file string) (jsonval.Value, error) {
	data, known := c.referred[file]
	if !known {
		read, err := c.open(file, parse.MaxFileBytes)
		if err != nil {
			if similar := c.similarFile(file, err); similar != "" {
				return jsonval.Value{}, fmt.Errorf("the file %w, though `%s` does", err, similar)
			}
			return jsonval.Value{}, fmt.Errorf("the file %w", err)
		}
		data = c.readSchema(file, read.Text)
		c.referred[file] = data
	}
	if data == nil {
		return jsonval.Value{}, errReported
	}
	return data.Value, nil
}

func (c *compiler) readSchema(file, text string) *intentfile.Data {
	data, problems := parse.Schema(file, []byte(text))
	if c.report(problems...); data == nil || problems.HasErrors() {
		return nil
	}
	if isJSON(file) {
		return data
	}
	return &intentfile.Data{Value: c.reportSchema(data, data.Value, schema.Lint(data.Value)), Locate: data.Locate}
}

// LocateField returns where a schema of the intent declares the field at a
// path, in which "" stands for any element. For a field that is not there, it
// gives the nearest part that is.
func (u *Unit) LocateField(data *intentfile.Data, fieldPath []string) diag.Span {
	if data == nil {
		return u.Spec.Span
	}
	at := place{data, u.Files[0].Path, ""}
	for _, step := range fieldPath {
		next, found := u.field(at, step, 0)
		if at = next; !found {
			break
		}
	}
	key, _ := at.data.Locate(at.pointer)
	return key
}

// place is a schema within a file.
type place struct {
	data          *intentfile.Data
	file, pointer string
}

func (p place) below(tokens ...string) (place, bool) {
	for _, token := range tokens {
		p.pointer = jsonval.Join(p.pointer, token)
	}
	_, found := p.data.Value.At(p.pointer)
	return p, found
}

// field looks for one step in a schema and in those that it is made of.
func (u *Unit) field(in place, step string, depth int) (_ place, found bool) {
	const deepest = 8 // references can go round in a circle
	ways := [][]string{{"properties", step}}
	if step == "" {
		ways = [][]string{{"items"}, {"additionalProperties"}}
	}
	for _, way := range ways {
		if next, found := in.below(way...); found {
			return next, true
		}
	}
	if depth == deepest {
		return in, false
	}
	node, _ := in.data.Value.At(in.pointer)
	if target, ok := u.follow(in, node.Get("$ref").Text()); ok {
		return u.field(target, step, depth+1)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for i := range node.Get(keyword).Items() {
			member, _ := in.below(keyword, strconv.Itoa(i))
			if next, found := u.field(member, step, depth+1); found {
				return next, true
			}
		}
	}
	return in, false
}

func (u *Unit) follow(from place, ref string) (place, bool) {
	file, pointer, _ := strings.Cut(ref, "#")
	if file == "" {
		return place{from.data, from.file, pointer}, ref != ""
	}
	file = path.Join(path.Dir(from.file), file)
	return place{u.referred[file], file, pointer}, u.referred[file] != nil
}
