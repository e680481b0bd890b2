package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

var foreignNames = map[string]string{
	"true": "true", "false": "false", "yes": "true", "no": "false",
	"null": "null", "none": "null", "nil": "null", "undefined": "null", "answer": "output", "response": "output",
}

// foreignFunctions is what to write for the functions of other languages, by their names in lower case.
var foreignFunctions = map[string]string{
	"len length count":                 "`size(x)`; to count some items, `size(list.filter(x, x > 0))`",
	"isempty empty":                    "`size(x) == 0`",
	"tolowercase tolower lowercase":    "`text.lower()`",
	"touppercase toupper uppercase":    "`text.upper()`",
	"includes include":                 "`text.contains(\"word\")` for text, or `\"item\" in list` for a list",
	"strip":                            "`text.trim()`",
	"match test search":                "`text.matches(\"pattern\")`",
	"replaceall":                       "`text.replace(\"old\", \"new\")`",
	"substr left right mid":            "`text.substring(0, 2)`",
	"every foreach":                    "`list.all(x, x > 0)`",
	"some any":                         "`list.exists(x, x > 0)`",
	"find where":                       "`list.filter(x, x > 0)`",
	"reduce total":                     "`list.sum()`",
	"avg average mean":                 "`list.sum() / size(list)`",
	"unique uniq set":                  "`list.isUnique()` to test, or `list.distinct()` to drop repeats",
	"sorted":                           "`list.sort()`",
	"max math.max":                     "`math.greatest(a, b)` or `math.greatest(list)`",
	"min math.min":                     "`math.least(a, b)` or `math.least(list)`",
	"str tostring text":                "`string(x)`",
	"float number parsefloat parseint": "`double(x)` or `int(x)`",
	"tofixed":                          "`round(x, 2)`, or `\"%.2f\".format([x])` for text",
	"isnull isblank isdefined present": "`has(output.field)` or `output.field == null`",
	"coalesce default get":             "`output.field.orValue(\"other\")`",
	"keys":                             "`object.map(key, key)`",
	"values":                           "`object.transformList(key, value, value)`",
	"now today":                        "`now` or `today`, without brackets",
	"getyear":                          "`date.year()`",
	"getday dayofweek isoweekday":      "`date.day()` for the day of the month, or `date.weekday()` for that of the week",
	"hours minutes seconds":            "`duration(\"1h30m\")`",
	"week weeks":                       "`days(7)` for each week",
	"months":                           "a number of days, as in `days(90)` for about three months; months differ in length",
	"years":                            "a number of days, as in `days(365)`, or compare `date.year()`",
	"bytes":                            "the text itself, since expressions have no bytes; `size(text)` counts characters",
}

// macros are the functions that the parser expands, when they are written like these examples.
var macros = map[string]string{
	"all": "list.all(x, x > 0)", "exists": "list.exists(x, x > 0)", "exists_one": "list.exists_one(x, x > 0)",
	"map": "list.map(x, x.total)", "filter": "list.filter(x, x > 0)", "sortBy": "list.sortBy(x, x.total)",
	"transformList": "list.transformList(i, x, i + x)", "transformMap": "object.transformMap(key, value, value * 2)",
	"math.greatest": "math.greatest(a, b)", "math.least": "math.least(a, b)", "cel.bind": "cel.bind(x, 2, x * x)",
	"optMap": "output.?note.optMap(x, size(x))", "optFlatMap": "output.?address.optFlatMap(x, x.?city)",
	"orValue": `output.note.orValue("none")`,
}

func foreignFunction(name string) string {
	for names, fix := range foreignFunctions {
		if slices.Contains(strings.Fields(names), strings.ToLower(name)) {
			return fix
		}
	}
	return ""
}

func (c *checker) unknownFunction(e ast.Expr, name string, args []ast.Expr) node {
	// The arguments of what was meant as a loop use a name that would be unknown too.
	example, isMacro := macros[name]
	if written := e.AsCall().Args(); e.AsCall().IsMemberFunction() && (isMacro || len(written) > 1 && written[0].Kind() == ast.IdentKind) {
		args = args[:len(args)-len(e.AsCall().Args())]
	}
	operands := make([]node, len(args))
	for i, arg := range args {
		operands[i] = c.check(arg)
	}
	n, at := c.combine(e, schema.Anything, operands...), c.tree.Name(e.ID())
	if isMacro {
		return c.fail(n, at, "write it as in `"+example+"`", "`%s` is not written this way", name)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(macros)), maps.Keys(eval.Library()))
	slices.Sort(names)
	help := "the functions are listed in the reference, spec/expressions.md"
	if fix := foreignFunction(name); fix != "" {
		help = "write " + fix
	} else if eval.Library()["math."+name] != nil {
		help = "did you mean `math." + name + "`?"
	} else if closest := diag.Closest(name, names); closest != "" && !strings.ContainsAny(closest, "@_") {
		help = "did you mean `" + closest + "`?"
	}
	return c.fail(n, at, help, "unknown function `%s`", name)
}

// reportMisfit explains a call that no overload takes.
func (c *checker) reportMisfit(n node, e ast.Expr, name string, function *eval.Function, operands []node, kinds []eval.Kind) {
	at := c.tree.Name(e.ID())
	shown := c.source[at.From:at.To]
	i, wanted := function.Misfit(kinds)
	if i < 0 {
		c.report(at, "write it as in `"+function.Example+"`", "`%s` is given the wrong number of values", shown)
		return
	}
	if isOrdering(name) && wanted != eval.Bool { // which has an order, but is not what anyone means
		wanted &^= eval.Bool
	}
	culprit, help := operands[i], c.conversionHelp(operands[i], wanted)
	switch {
	case isOrdering(name) && isOrdering(e.AsCall().Args()[0].AsCall().FunctionName()):
		middle := c.tree.Name(e.AsCall().Args()[0].ID())
		c.report(n.at, fmt.Sprintf("write `%s && %s %s %s`", c.brief(operands[0]),
			OneLine(c.source[middle.To:operands[0].at.To]), shown, c.brief(operands[1])), "comparisons cannot be chained")
		return
	case isOrdering(name) && i == 1 && !c.vetKinds(operands[0], operands[1], operands[0].Shape, operands[1].Shape):
		return
	case isOrdering(name) && kinds[i]&eval.List != 0:
		help = fmt.Sprintf("to compare its length, write `size(%s)`", c.brief(culprit))
	case isOrdering(name):
		help = "compare one of its fields instead"
	case name == operators.In && kinds[1]&eval.Text != 0:
		help = fmt.Sprintf("write `%s.mentions(%s)` for whole words, or `%[1]s.contains(%[2]s)`", c.brief(operands[1]), c.brief(operands[0]))
	case name == "contains" && kinds[0]&eval.List != 0:
		help = fmt.Sprintf("write `%s in %s`", c.brief(operands[1]), c.brief(operands[0]))
	case i == 1 && kinds[1] == eval.List && slices.Contains([]string{"mentions", "quotes", "contains", "startsWith", "endsWith"}, name):
		help = fmt.Sprintf("for any of them write `%s.exists(x, %s.%s(x))`; for all of them, `.all` in place of `.exists`", c.brief(culprit), c.brief(operands[0]), name)
	case name == "day" && kinds[0] == eval.Number:
		help = fmt.Sprintf("for a length of time, write `days(%s)`", c.brief(culprit))
	case name == "quotes" && i == 1 && kinds[1]&(eval.Number|eval.Date) != 0:
		help = fmt.Sprintf("write `%s.mentions(%s)`, which finds it however it is written", c.brief(operands[0]), c.brief(culprit))
	case name == operators.LogicalNot && culprit.isTextCell():
		help = typeTheColumn(culprit, eval.Bool)
	case name == operators.LogicalNot && !culprit.IsOptional() && kinds[0]&(eval.List|eval.Text) != 0:
		help = fmt.Sprintf("put a whole condition in brackets, as in `!(a == b)`; to test that it is empty, write `size(%s) == 0`", c.brief(culprit))
	case name == operators.LogicalNot && !culprit.IsOptional():
		help = "put a whole condition in brackets, as in `!(a == b)`"
	case name == operators.LogicalNot:
		help = fmt.Sprintf("put a whole condition in brackets, as in `!(a == b)`; to test for no value, write `!has(%s)`", c.brief(culprit))
	case function.Example != "" && !strings.Contains(help, "`"):
		help = "write it as in `" + function.Example + "`"
	}
	c.report(culprit.at, help, "`%s` needs %s here, but `%s` is %s", shown, wanted, c.brief(culprit), kinds[i])
}

func isOrdering(name string) bool {
	return name == operators.Less || name == operators.LessEquals || name == operators.Greater || name == operators.GreaterEquals
}

// conversionHelp says how to get a wanted kind from n.
func (c *checker) conversionHelp(n node, wanted eval.Kind) string {
	have, source := eval.KindsOf(n.Shape)&^eval.Null, c.brief(n)
	value, isWritten := n.written()
	_, isNumeric := eval.ParseNumber(value.Text())
	fitting := slices.IndexFunc(n.Shape.Fields, func(f schema.Field) bool { return eval.KindsOf(f.Shape)&wanted != 0 })
	switch {
	case n.isTextCell() && columnTypes[wanted] != "":
		return typeTheColumn(n, wanted)
	case have == eval.Object && fitting >= 0:
		return fmt.Sprintf("name one of its fields, as in `%s.%s`; if this is an included rule, copy it into your file to do so", source, n.Shape.Fields[fitting].Name)
	case wanted == eval.Bool && isWritten && have == eval.Text:
		return "remove the quotes; to test a field for several values, write `output.field in [\"a\", \"b\"]`"
	case wanted == eval.Bool && have == eval.Number:
		return fmt.Sprintf("compare it with something, as in `%s > 0`", source)
	case wanted == eval.Bool && have&(eval.Text|eval.List) != 0:
		return fmt.Sprintf("compare it with something, as in `size(%s) > 0`", source)
	case wanted == eval.Bool:
		return fmt.Sprintf("compare it with something, or write `has(%s)` to test that it is there", source)
	case have == eval.Text && wanted&eval.Date != 0:
		return fmt.Sprintf("write `date(%s)`", source)
	case have == eval.List && wanted == eval.Date:
		return "write each date as in `date(\"2026-11-15\")`"
	case have == eval.Number && wanted&eval.Duration != 0 && wanted&eval.Number == 0:
		return fmt.Sprintf("for a number of days, write `days(%s)`", source)
	case have == eval.Number && wanted == eval.Date:
		return "write a date as in `date(\"2026-11-15\")`"
	case have == eval.Text && wanted == eval.Number && isNumeric:
		return "remove the quotes"
	case have == eval.Text && wanted&eval.Number != 0 && !isWritten:
		return fmt.Sprintf("write `double(%s)` to read it as a number, or `size(%[1]s)` for its length", source)
	case value.Kind() == jsonval.Number && wanted == eval.Text:
		return fmt.Sprintf("put it in quotes: %q", source)
	case have&(eval.Number|eval.Date|eval.Bool) != 0 && wanted&eval.Text != 0:
		return fmt.Sprintf("write `string(%s)`", source)
	case have&(eval.Text|eval.Number) != 0 && wanted == eval.List:
		return fmt.Sprintf("a list of one is written `[%s]`", source)
	case have == eval.List && wanted&eval.List == 0:
		return "work on its items with `.all(x, ...)`, `.exists(x, ...)` or `.map(x, ...)`"
	default:
		return "use " + wanted.String() + " instead"
	}
}
