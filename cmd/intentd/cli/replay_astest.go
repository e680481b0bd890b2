package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/replay"
	"github.com/intentd/intentd/internal/schema"
)

// printAsTest takes the call's id, or its line in the log.
func (a *app) printAsTest(ctx context.Context, calls loggedCalls, which string, corrections []string) error {
	line, err := strconv.Atoi(which)
	byLine := err == nil
	for entry, err := range calls {
		found := byLine && entry.Line == line || which != "" && entry.Result.ID == which
		if err != nil && (found || !errors.Is(err, calllog.ErrTorn)) {
			return err
		}
		if found {
			return a.printCase(ctx, entry, corrections)
		}
	}
	if byLine {
		return fmt.Errorf("the log has no call on line %d", line)
	}
	return fmt.Errorf("there is no call with the id %q and with its input and replies", which)
}

func (a *app) printCase(ctx context.Context, entry calllog.Entry, corrections []string) error {
	call, err := replay.CaseOf(entry, a.todaysIntents())
	if err != nil {
		return err
	}
	var test []byte
	advice := "This test expects what happened. If that was wrong, do not edit it: add --set FIELD=VALUE with the right answer."
	if len(corrections) == 0 {
		test, err = call.AsTest()
	} else {
		test, advice, err = a.correctedTest(ctx, call, corrections)
	}
	if err != nil {
		return err
	}
	if _, err = a.stdout.Write(test); err == nil && (len(corrections) > 0 || isTerminal(a.stderr)) {
		fmt.Fprintln(a.stderr, advice)
	}
	return err
}

func (a *app) correctedTest(ctx context.Context, call *replay.Case, corrections []string) (test []byte, advice string, err error) {
	right, err := a.corrected(call.Answer(), loop.Of(call.Revision).OutputShape(), corrections, cell.AsInJSON)
	if err != nil {
		return nil, "", err
	}
	test, repaired, err := call.AsCorrectedTest(ctx, right)
	if repaired {
		return test, "A check sends the model's answer back, and this test holds it to that.", err
	}
	return test, "No check sends the model's answer back, so only `intentd test --live` can tell whether it comes again. " +
		"If a rule could catch it, add the rule and run this command again.", err
}

// corrected returns an answer with the changes that --set asks for.
func (a *app) corrected(right jsonval.Value, shape *schema.Shape, corrections []string, mark cell.DecimalMark) (_ jsonval.Value, err error) {
	whole := !shape.Is(schema.Object)
	if whole {
		shape, right = &schema.Shape{Types: schema.Object, Fields: []schema.Field{{Name: batch.WholeAnswer, Shape: shape}}}, jsonval.NewObject().With(batch.WholeAnswer, right)
	}
	for _, correction := range corrections {
		field, text, ok := strings.Cut(correction, "=")
		if !ok || field == "" {
			return right, fmt.Errorf("--set %s: write a field of the answer and its right value, as in --set quantity=2", correction)
		}
		if text == "null" {
			right, err = without(right, shape, field)
		} else {
			right, err = a.assign(right, shape, "answer", field, text, mark)
		}
		if err != nil {
			return right, fmt.Errorf("--set %s: %w", field, err)
		}
	}
	if whole {
		right = right.Get(batch.WholeAnswer)
	}
	return right, nil
}

// without makes the field at a dotted name null if it must be there, and else leaves it out.
func without(object jsonval.Value, shape *schema.Shape, name string) (jsonval.Value, error) {
	first, rest, nested := strings.Cut(name, ".")
	switch field := shape.Field(first); {
	case field == nil:
		return object, fmt.Errorf("the answer has no field `%s`; %s", first, diag.Suggest(first, "fields", shape.FieldNames()))
	case nested:
		inner, err := without(object.Get(first), field.Shape, rest)
		return object.With(first, inner), err
	case field.Required:
		return object.With(first, jsonval.Value{}), nil
	}
	return object.Without(first), nil
}
