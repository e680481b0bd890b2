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
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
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
	document = c.lint(own, data, document)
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

// lint returns a file's schema without the parts that have errors. JSON is
// often written by other tools, so there a slip gets only a warning.
func (c *compiler) lint(file string, data *intentfile.Data, document jsonval.Value) jsonval.Value {
	const mostWarnings = 20 // each is repeated on every result
	var found []schema.Problem
	if isJSON(file) {
		found = schema.Slips(document, file != c.Files[0].Path)
	} else {
		document = c.reportSchema(data, document, schema.Lint(document))
		found = schema.Doubts(document)
	}
	for i, doubt := range found[:min(len(found), mostWarnings)] {
		if i == mostWarnings-1 && len(found) > mostWarnings {
			doubt.Message += fmt.Sprintf(" (and %d more warnings about this schema are not shown)", len(found)-mostWarnings)
		}
		c.report(diag.Warningf(spanOf(doubt, data), "%s", doubt.Message).WithHelp("%s", doubt.Help))
	}
	return document
}

func spanOf(problem schema.Problem, in *intentfile.Data) diag.Span {
	key, value := in.Locate(problem.Pointer)
	if problem.AtKey {
		return key
	}
	return value
}

// reportSchema places problems, and returns document without the parts that have them.
func (c *compiler) reportSchema(data *intentfile.Data, document jsonval.Value, problems []schema.Problem) jsonval.Value {
	var faulty [][]string
	for _, problem := range problems {
		in := data
		if problem.File == "" {
			faulty = append(faulty, jsonval.Tokens(problem.Pointer))
		} else if referred := c.referred[problem.File]; referred != nil {
			in = referred
		}
		if !errors.Is(problem.Cause, errReported) {
			c.report(diag.Errorf(spanOf(problem, in), "%s", problem.Message).WithHelp("%s", problem.Help))
		}
	}
	return blank(document, faulty)
}

// blank replaces the innermost schema on each path to a keyword by one that takes any value.
func blank(document jsonval.Value, paths [][]string) jsonval.Value {
	if len(paths) == 0 {
		return document
	}
	byKeyword, itself := byFirstStep(paths)
	if itself {
		return jsonval.NewObject()
	}
	faulty := false
	for keyword, below := range byKeyword {
		byName, whole := byFirstStep(below)
		if whole {
			faulty = true
			continue
		}
		switch inner := document.Get(keyword); {
		case inner.IsNull():
			faulty = true
		case slices.Contains([]string{"properties", "$defs", "definitions"}, keyword) && inner.Kind() == jsonval.Object:
			members := slices.Clone(inner.Members())
			for i, member := range members {
				members[i].Value = blank(member.Value, byName[member.Name])
			}
			document = document.With(keyword, jsonval.NewObject(members...))
		case keyword == "items" || keyword == "additionalProperties":
			document = document.With(keyword, blank(inner, below))
		default:
			faulty = true
		}
	}
	if !faulty {
		return document
	}
	if definitions := document.Get("$defs"); definitions.Kind() == jsonval.Object {
		return jsonval.NewObject().With("$defs", definitions)
	}
	return jsonval.NewObject()
}

// byFirstStep groups the rest of each path by its first step, and reports whether any path has none.
func byFirstStep(paths [][]string) (groups map[string][][]string, empty bool) {
	groups = map[string][][]string{}
	for _, path := range paths {
		if len(path) == 0 {
			empty = true
		} else {
			groups[path[0]] = append(groups[path[0]], path[1:])
		}
	}
	return groups, empty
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
	return &intentfile.Data{Value: c.lint(file, data, data.Value), Locate: data.Locate}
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
