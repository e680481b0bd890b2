package celrules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

// Adjusted is an answer after its adjustments.
type Adjusted struct {
	Value jsonval.Value
	// Shown is Value without the changes drawn from context: what a model may see.
	Shown   jsonval.Value
	Changes []Change
	// FromContext is set if the context can make Value and Shown differ. Whether it did is itself private.
	FromContext bool
}

// Change is one value that an adjustment changed. An absent value is null.
type Change struct {
	Path     string // a JSON Pointer
	From, To jsonval.Value
	Reason   string
	Derived  bool // the field has `from`

	by *assignment
}

// Blame returns advice for the app if the value at a JSON Pointer is not the model's doing, and otherwise "".
func (a Adjusted) Blame(pointer string) string {
	at := check.OutputPath + check.Path(pointer)
	for _, change := range slices.Backward(a.Changes) {
		switch changed := check.OutputPath + check.Path(change.Path); {
		case !at.Within(changed):
		case change.by.fact != "":
			return checkFact(change.by.fact)
		case change.by.fromAnswer:
			return ""
		default:
			return "That is not the model's to repair: correct the adjustment or `from` in the intent's file."
		}
	}
	return ""
}

type adjustment struct {
	selection
	set          []assignment
	reason       string
	readsPrivate bool // it reads what an earlier one may have set from context
}

type assignment struct {
	target      check.Path
	dropsNull   bool // the field may be absent but not null
	fromContext bool
	fromAnswer  bool       // its value depends on the answer
	fact        check.Path // the part of the input or context that its value is taken from, or ""
	literal     jsonval.Value
	template    template // gives the value instead, if it has holes
}

// Adjust makes the adjustments in order. Each sees the answer as those before
// it left it. The fields with `from` follow. The first that cannot be made ends them, with a finding.
func (a *Attempt) Adjust(output jsonval.Value) (Adjusted, []Finding) {
	result := Adjusted{Value: output, Shown: output, FromContext: a.program.adjustsPrivately}
	for i := range a.program.adjustments {
		adj := &a.program.adjustments[i]
		a.state.Bind(eval.Output, result.Value, a.program.output)
		target, err := adj.apply(a.state, &result)
		if err == nil {
			continue
		}
		cause := a.program.causeOf(err)
		if adj.privateList && cause.obstacle() == NoObstacle {
			target = ""
		}
		return result, a.unmade(fmt.Sprintf("Adjustment %d could not be made", i+1), target, cause, adj.readsPrivate, result.Value)
	}
	findings := a.derive(&result, nil)
	return result, findings
}

// unmade returns the findings for a change that could not be made.
func (a *Attempt) unmade(message string, target check.Path, cause cause, readsPrivate bool, output jsonval.Value) []Finding {
	if refusals := a.refusals(cause, output); len(refusals) > 0 {
		return refusals
	}
	if cause.obstacle() != NoObstacle || !readsPrivate && !cause.readsContext() {
		message += ": " + cause.describe()
	} else {
		message += " with this answer."
	}
	return []Finding{{Check: "adjust", Path: target.Pointer(), Message: message, OnFail: spec.Retry, Blocked: cause.obstacle()}}
}

// refusals returns the findings of the rules that refuse the answer for the look-up that found nothing.
func (a *Attempt) refusals(c cause, output jsonval.Value) (findings []Finding) {
	for i := range a.program.rules {
		if r := &a.program.rules[i]; r.tests(c) && !r.readsDerived {
			findings = append(findings, a.refusalsBy(r, output)...)
		}
	}
	return findings
}

// refusalsBy returns the findings of a rule where it can be worked out.
func (a *Attempt) refusalsBy(r *rule, output jsonval.Value) (findings []Finding) {
	for _, f := range a.check(r, output, nil) {
		if f.cause.err == nil {
			findings = append(findings, f.Finding)
		}
	}
	return findings
}

// apply changes result, or returns what it could not set and why.
func (adj *adjustment) apply(s *eval.State, result *Adjusted) (failedAt check.Path, failure error) {
	value, shown := &draft{value: result.Value}, &draft{value: result.Shown}
	changes := result.Changes
	adj.run(s, func(index int, err error) {
		if failure != nil {
			return
		}
		if failure = err; err != nil {
			return
		}
		for i := range adj.set {
			set := &adj.set[i]
			target := adj.at(set.target, index)
			steps := jsonval.Tokens(target.Pointer())
			to, err := set.evaluate(s)
			if err != nil {
				failedAt, failure = target, err
				return
			}
			from, ok := value.set(steps, to, set.dropsNull)
			if !ok {
				failedAt, failure = target, errors.New("the answer has no place for `"+target.String()+"`")
				return
			}
			if !set.fromContext {
				shown.set(steps, to, set.dropsNull)
			}
			if !from.Equal(to) {
				s.Keep(recordBytes)
				changes = append(changes, Change{Path: target.Pointer(), From: from, To: to, Reason: adj.reason, by: set})
			}
		}
	})
	if failure == nil {
		result.Value, result.Shown, result.Changes = value.result(), shown.result(), changes
	}
	return failedAt, failure
}

func (set *assignment) evaluate(s *eval.State) (jsonval.Value, error) {
	s.Setting = true
	defer func() { s.Setting = false }()
	switch {
	case len(set.template.holes) == 0:
		return set.literal, s.Err()
	case set.template.only():
		return evalJSON(s, set.template.holes[0].code)
	}
	text, err := set.template.render(s, 0)
	if err != nil {
		return jsonval.Value{}, err.cause
	}
	return jsonval.NewString(text), nil
}
