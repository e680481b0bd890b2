package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/edit"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/testrun"
	"github.com/intentd/intentd/loader/internal/tree"
	"github.com/intentd/intentd/spec"
)

func (c *compiler) compileTests() {
	checks := c.Checks()
	for i, written := range c.Spec.Tests {
		if written.Name.Value == "" {
			written.Name.Value = fmt.Sprintf("test %d", i+1)
		}
		test := &testrun.Case{Test: written}
		c.readTestData(test)
		c.checkStandIns(written)
		if !c.incomplete {
			c.checkTestNames(written, checks)
		}
		if written.Judge && c.Spec.Judge.Mode == spec.Never {
			c.report(diag.Warningf(written.Name.Span, "this test asks for the judge, but the intent's judge has the mode `never`").
				WithHelp("remove `judge: true`, or change the mode"))
		}
		if expected := written.Expect.Output; expected != nil && c.Schemas.Output != nil {
			c.checkExpectedFields(expected, "", expected.Value, c.Schemas.Output.Shape())
		}
		schemas := c.Schemas
		if schemas.Tables = c.testTables(written.Tables); written.Tables != nil {
			test.OwnTables = schemas.Tables
		}
		for _, expression := range written.Expect.That {
			if slices.ContainsFunc(schemas.Tables, func(t celrules.Table) bool { return t.Rows == nil }) {
				break
			}
			assertion, problems := celrules.CompileAssertion(expression, schemas)
			c.report(problems...)
			test.Assertions = append(test.Assertions, assertion)
		}
		c.Tests = append(c.Tests, test)
	}
}

func (c *compiler) readTestData(test *testrun.Case) {
	input, context, readable := test.Input, test.Context, true
	if test.InputFile.Value != "" {
		input, readable = c.readInputFile(test.InputFile)
	}
	if input != nil {
		test.InputValue = input.Value
	}
	if context != nil {
		test.ContextValue = context.Value
	}
	if test.Expect.Outcome == spec.Failed {
		return // bad input may be the point of the test
	}
	for _, part := range []struct {
		name   string
		data   *intentfile.Data
		schema *schema.Schema
		skip   bool
	}{{"input", input, c.Schemas.Input, !readable}, {"context", context, c.Schemas.Context, false}} {
		if part.data == nil {
			part.data = &intentfile.Data{Locate: everywhere(test.Name.Span)}
		}
		if !part.skip {
			c.fits(part.data, part.schema, "the test's "+part.name, part.name)
		}
	}
}

func everywhere(span diag.Span) func(string) (key, value diag.Span) {
	return func(string) (key, value diag.Span) { return span, span }
}

func (c *compiler) readInputFile(written intentfile.Text) (_ *intentfile.Data, ok bool) {
	file := c.openNamed(written, engine.MaxInputBytes)
	if file == nil {
		return nil, false
	}
	shape := schema.Anything
	if c.Schemas.Input != nil {
		shape = c.Schemas.Input.Shape()
	}
	value, problems := parse.Data(file.Path, []byte(file.Text), shape)
	c.report(problems...)
	return &intentfile.Data{Value: value, Locate: everywhere(written.Span)}, !problems.HasErrors()
}

// mayBeDropped reports whether a rule of that name may have been left out because of an error in it.
func (c *compiler) mayBeDropped(name string) bool {
	return c.Problems.HasErrors() && slices.ContainsFunc(c.Files, func(file *tree.File) bool {
		return strings.Contains(file.Text, "name: "+name+"\n")
	})
}

func (c *compiler) checkTestNames(test intentfile.Test, checks []string) {
	for _, name := range test.Expect.Failed {
		if slices.Contains(checks, name.Value) || slices.Contains(builtInChecks, name.Value) || name.Value == engine.CheckEdit || name.Value == engine.CheckStep || c.mayBeDropped(name.Value) {
			continue
		}
		common := []string{engine.CheckSchema, engine.CheckJSON, engine.CheckEmpty, engine.CheckRefusal, engine.CheckCutOff, engine.CheckJudge}
		c.report(diag.Errorf(name.Span, "the intent has no check named `%s`", name.Value).
			WithHelp("%s", diag.Suggest(name.Value, "checks", slices.Concat(checks, common))))
	}
	validators := checks[len(c.Spec.Rules):]
	for i, reply := range test.Replies {
		if reply.Kind == intentfile.Edit {
			c.checkEdit(reply, i == 0)
		}
		for _, standIn := range reply.Findings {
			if name := standIn.Validator; !slices.Contains(validators, name.Value) {
				c.report(diag.Errorf(name.Span, "the intent uses no validator named `%s`", name.Value).
					WithHelp("%s", diag.Suggest(name.Value, "validators", validators)))
			}
		}
	}
}

func (c *compiler) checkEdit(reply intentfile.Reply, first bool) {
	fail := func(help, problem string) { c.report(diag.Errorf(reply.Span, "%s", problem).WithHelp("%s", help)) }
	switch p := (&loop.Pipeline{Definition: loop.Definition{Output: c.asked, RepairWhole: c.Spec.RepairWhole}}); {
	case first:
		fail("script an `answer` before it", "there is no answer yet for this edit to change")
	case !edit.Is(reply.Answer.Value):
		fail("write it as `edit: [{op: replace, path: /lines/0/amount, value: 30}]`", "an edit is a list of changes, each with an `op` and a `path`")
	case !p.TakesEdits() && !c.Problems.HasErrors():
		fail("script a whole `answer`; edits are for a list or an object, and not with `repair: whole`", "this intent takes no edits")
	}
}
