package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/containers"
	"github.com/google/cel-go/common/operators"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/celrules/internal/syntax"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

func (c *checker) identifier(e ast.Expr) node {
	name, n := e.AsIdent(), node{at: c.tree.Name(e.ID())}
	if c.Probe != nil && name == Caret {
		c.Probe.Names = c.namesInScope()
	}
	for i, local := range slices.Backward(c.locals) {
		if local.name == name {
			n.Info, n.local, n.code = local.Info, i+1, c.Builder.Apply(eval.Local(name))
			return n
		}
	}
	if variable, found := c.Variables[name]; found {
		n.Info, n.code = variable.Info, c.Builder.Apply(variable.Op)
		c.mentions = append(c.mentions, Mention{name, variable.Sources, syntax.Range{From: c.offset + n.at.From, To: c.offset + n.at.To}})
		return n
	}
	if name == "int" || slices.Contains(slices.Collect(maps.Values(eval.TypeNames)), name) {
		return c.constant(n.at, jsonval.NewString(name))
	}
	if len(c.problems) > 0 && strings.HasSuffix(c.source[:n.at.From], "-") { // the rest of a field such as unit-price
		n.Shape = schema.Anything
		return n
	}
	if help, known := c.Unavailable[name]; known {
		return c.fail(n, n.at, help, "`%s` cannot be used here", name)
	}
	return c.fail(n, n.at, c.nameHelp(name), "unknown name `%s`", name)
}

// access checks a field or subscript, and passes other calls on. If lenient,
// as inside has(), a missing parent is no error.
func (c *checker) access(e ast.Expr, lenient bool) node {
	if e.Kind() == ast.SelectKind {
		switch name, _ := containers.ToQualifiedName(e); name {
		case "google.protobuf.Timestamp", "google.protobuf.Duration":
			return c.constant(c.tree.Extent(e), jsonval.NewString(strings.ToLower(e.AsSelect().FieldName())))
		}
		return c.member(e, c.access(e.AsSelect().Operand(), lenient), e.AsSelect().FieldName(), c.tree.Name(e.ID()), lenient)
	}
	if e.Kind() != ast.CallKind {
		return c.check(e)
	}
	switch call, args := e.AsCall(), e.AsCall().Args(); call.FunctionName() {
	case operators.OptSelect:
		return excused(c.member(e, c.access(args[0], true), args[1].AsLiteral().Value().(string), c.tree.Name(args[1].ID()), true))
	case operators.Index:
		return c.subscript(e, c.access(args[0], lenient), c.check(args[1]), lenient)
	case operators.OptIndex:
		return excused(c.subscript(e, c.access(args[0], true), c.check(args[1]), true))
	default:
		return c.call(e)
	}
}

func excused(n node) node {
	n.mayLack = true
	return n
}

// part returns the node for a step below parent.
func (c *checker) part(e ast.Expr, parent node, step string, shape *schema.Shape, at syntax.Range, lenient bool) node {
	n := node{Info: Info{Shape: shape, Sources: parent.Sources, Path: parent.Path.Join(step), Reads: parent.Reads, Risks: parent.Risks}}
	n.at, n.local, n.costly = c.tree.Extent(e, parent.at, at), parent.local, parent.costly
	n.lenient, n.mayLack, n.takenFrom = lenient || parent.lenient, parent.mayLack, parent.takenFrom
	if !n.lenient {
		n.Risks = c.withRisk(n.Risks, parent)
	} else if parent.Shape.Types&schema.Null != 0 {
		n.Shape = eval.Either(shape, eval.NullShape)
	}
	return n
}

func (c *checker) member(e ast.Expr, parent node, name string, at syntax.Range, lenient bool) node {
	if c.Probe != nil && name == Caret {
		c.Probe.Names = c.namesAfter(parent)
	}
	shape, field := eval.MemberShape(parent.Shape, name), parent.Shape.Field(name)
	if field != nil && !field.Required || field == nil && lenient {
		shape = eval.Either(shape, eval.NullShape)
	}
	n := c.part(e, parent, name, shape, at, lenient)
	n.declared, n.isTable = field != nil && n.Path != "", parent.Path == TablesPath
	access := &eval.Access{Origin: *c.origin(n), From: c.origin(parent), Lenient: n.lenient, Declared: field != nil}
	access.FromNothing = parent.Path == ContextPath // a call with no context has an empty one
	op, step := access.Select(name)
	n.code = c.Builder.ApplyEither(op, step, parent.code)

	subscripted := e.Kind() == ast.CallKind && e.AsCall().FunctionName() != operators.OptSelect
	switch kinds := eval.KindsOf(parent.Shape); {
	case kinds&eval.Object == 0:
		return c.fail(n, at, c.notObjectHelp(parent, name), "`%s` is %s, so it has no field `%s`", c.brief(parent), kinds, name)
	case field != nil, parent.Shape.Types == 0:
	case parent.Path.isRow():
		return c.fail(n, at, c.columnHelp(parent, name), "the table `%s` has no column `%s`", parent.Path.Table(), name)
	case parent.Shape.Others == nil || len(parent.Shape.Fields) > 0 && !subscripted:
		return c.fail(n, at, c.fieldHelp(parent, name), "`%s` has no field `%s`", c.brief(parent), name)
	}
	return n
}

func (c *checker) subscript(e ast.Expr, parent, key node, lenient bool) node {
	kinds, keyKinds := eval.KindsOf(parent.Shape), eval.KindsOf(key.Shape)
	written, isWritten := key.written()
	if isWritten && written.Kind() == jsonval.String {
		return c.member(e, parent, written.Text(), key.at, lenient)
	}
	shape := eval.ItemsOf(parent.Shape)
	if kinds&eval.List == 0 {
		shape = eval.MembersOf(parent.Shape)
	} else if kinds&eval.Object != 0 {
		shape = schema.Anything
	}
	n := c.combine(e, shape, parent, key)
	// To ask whether a table of facts has a key is to take it that there is a table.
	isTable := !isWritten && parent.isOneFact() && !parent.mayLack
	if isWritten {
		n = c.part(e, parent, eval.KeyName(written), shape, key.at, lenient)
	} else if n.lenient = lenient || parent.lenient; !n.lenient {
		n.Risks = c.withRisk(c.withRisk(n.Risks, parent), key)
	} else if isTable {
		n.Risks = c.withRisk(n.Risks, parent)
	}
	if key.local != 0 {
		c.locals[key.local-1].isKey = true
	}
	n.takenFrom, n.traits = parent.Fact(), parent.traits
	access := &eval.Access{Origin: *c.origin(n), From: c.origin(parent), Key: c.origin(key), Lenient: n.lenient, NeedsTable: isTable}
	n.code = c.Builder.Apply(access.Subscript, c.codes(n, parent, key)...)
	switch {
	case kinds&(eval.List|eval.Object) == 0:
		return c.fail(n, parent.at, "`[...]` picks from a list or an object; for part of a text write `.substring(0, 1)`",
			"`%s` is %s, so nothing can be picked from it", c.brief(parent), kinds)
	case kinds&eval.Object == 0 && (keyKinds&eval.Number == 0 || isWritten && strings.ContainsAny(written.Text(), "-.")):
		return c.fail(n, key.at, fmt.Sprintf("positions count from 0; the last item is `%s.last()`", c.brief(parent)),
			"`%s` is not a position in a list", c.brief(key))
	case keyKinds&eval.Keys == 0:
		return c.fail(n, key.at, "put text between the brackets", "`%s` is %s, which cannot name a field", c.brief(key), keyKinds)
	}
	return n
}

func (c *checker) nameHelp(name string) string {
	if fix, known := foreignNames[strings.ToLower(name)]; known {
		return "write `" + fix + "`"
	}
	names := slices.Sorted(maps.Keys(c.Variables))
	for _, owner := range names {
		if c.Variables[owner].Shape.Field(name) != nil {
			return fmt.Sprintf("did you mean `%s.%s`?", owner, name)
		}
	}
	for _, local := range c.locals {
		if local.Shape.Field(name) != nil {
			return fmt.Sprintf("did you mean `%s.%s`?", local.name, name)
		}
		if !strings.ContainsAny(local.name, "@#") { // which macros make up
			names = append(names, local.name)
		}
	}
	if diag.Closest(name, names) != "" {
		return diag.Suggest(name, "names", names)
	}
	return fmt.Sprintf("if it is text, put it in quotes: %q; %s", name, diag.Suggest(name, "names", names))
}

func (c *checker) fieldHelp(parent node, name string) string {
	fields := parent.Shape.FieldNames()
	for _, field := range fields {
		if strings.HasPrefix(field, name+"-") && strings.Contains(c.source, field) {
			return fmt.Sprintf("`-` subtracts; write `%s[%q]`", c.brief(parent), field)
		}
	}
	help := diag.Suggest(name, "fields", fields)
	if parent.Shape.Others != nil && diag.Closest(name, fields) == "" {
		help += fmt.Sprintf("; for one that the schema does not list, write `%s[%q]`", c.brief(parent), name)
	}
	return help
}

func (c *checker) notObjectHelp(parent node, name string) string {
	source := c.brief(parent)
	switch {
	case parent.Shape.Is(schema.Array) && eval.ItemsOf(parent.Shape).Field(name) != nil:
		return fmt.Sprintf("each item has one: write `%s.map(x, x.%s)` for all of them, or `%[1]s[0].%[2]s` for the first", source, name)
	case name == "length" || name == "len" || name == "count" || name == "size":
		return fmt.Sprintf("write `size(%s)`", source)
	case eval.Library()[name] != nil && eval.Library()[name].Wants(0, []eval.Kind{eval.Any})&eval.KindsOf(parent.Shape) != 0:
		return fmt.Sprintf("`%s` is a function, so it needs brackets: `%s.%[1]s()`", name, source)
	case eval.Library()[name] != nil:
		return fmt.Sprintf("`%s` is a function, so it needs brackets: `%s`", name, eval.Library()[name].Example)
	case foreignFunction(name) != "":
		return "write " + foreignFunction(name)
	case parent.Path == OutputPath || parent.Path == InputPath:
		return fmt.Sprintf("write `%s` alone, or declare `fields` under `%[1]s`", source)
	default:
		return fmt.Sprintf("remove `.%s`", name)
	}
}
