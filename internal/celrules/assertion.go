package celrules

import (
	"context"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Assertion is an entry of a test's `that`. It is safe for concurrent use.
type Assertion struct {
	variables
	test *eval.Expr
}

// CompileAssertion checks a condition over input, context, output and result.
// The Assertion is nil if the list has errors.
func CompileAssertion(expr intentfile.Text, schemas Schemas) (*Assertion, diag.List) {
	a := &Assertion{variables: newVariables(schemas)}
	scope := a.scope()
	addTables(scope, schemas.Tables)
	scope.Probe = schemas.Probe
	scope.Variables["result"] = check.Variable{Info: check.Info{Shape: schema.Anything}, Op: eval.Read(eval.Result)}
	var problems diag.List
	test := scope.Check(expr, 0, len(expr.Value), check.Want{Kind: eval.Bool, Key: "that"}, &problems)
	if test.AlwaysTrue {
		problems.Add(diag.Warningf(test.Span(), "this is always true, so it tests nothing").WithHelp("change it so that a wrong result makes it false, or remove it"))
	}
	if a.test = test.Code; a.test == nil {
		return nil, problems.Sorted()
	}
	a.loadRows(schemas.Tables, scope.LookUps)
	return a, problems.Sorted()
}

// Holds evaluates the assertion. The result is that of the call, as JSON.
func (a *Assertion) Holds(ctx context.Context, vars Vars, output, result jsonval.Value) (bool, error) {
	s := a.state(ctx, vars)
	s.Bind(eval.Output, output, a.output)
	s.Bind(eval.Result, result, schema.Anything)
	return a.test.Holds(s)
}
