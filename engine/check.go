package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// checked is what checks 1 to 6 made of an answer.
type checked struct {
	value       jsonval.Value
	shown       jsonval.Value // value, less what was drawn from context
	fromContext bool          // the two differ
	resendable  string        // the reply, if showing it to the model again would help
	findings    []finding
	adjustments []Adjustment
	warnings    []string
	warned      []string // the checks among the warnings

	reporting string // the check that added the last finding
	reported  int    // how many it has added
}

// maxFindings bounds what one check adds to the result of one attempt.
const maxFindings = 10_000

func (k *checked) add(f finding) {
	if f.Check != k.reporting {
		k.reporting, k.reported = f.Check, 0
	}
	if k.reported++; k.reported > maxFindings+1 {
		return
	} else if k.reported > maxFindings {
		f.Path, f.Message = "", fmt.Sprintf("The check %s failed in more than %d places. The rest are not listed.", f.Check, maxFindings)
		f.advice = f.Message
	}
	if f.onFail == spec.Warn {
		k.warnings, k.warned = append(k.warnings, f.Message), append(k.warned, f.Check)
	} else {
		k.findings = append(k.findings, f)
	}
}

// check runs checks 1 to 6 into c.last. Each step needs the one before it to have passed.
func (c *call) check(ctx context.Context, got *answer) (stop *halt) {
	k := &c.last
	*k = checked{}
	if c.finished(k, got) && c.readable(k, got) && c.fitsSchema(ctx, k) {
		rules := c.pipeline.Program.Begin(ctx, c.vars)
		defer rules.End()
		if c.adjust(ctx, k, rules) && c.fitsGoType(k) {
			k.addRules(rules.Rules(k.value))
			k.warnings = append(k.warnings, rules.Warnings()...)
			stop = c.runValidators(ctx, k)
		}
	}
	if interruption := c.interrupted(ctx); interruption != nil {
		k.findings = nil // checks that were cut short say nothing of the answer
		return interruption
	}
	return stop
}

// finished is checks 1 and 2: the model meant to answer, and got to the end.
func (c *call) finished(k *checked, got *answer) bool {
	const shorter = "Your reply was cut off at the output limit. Give a complete answer that is shorter."
	switch got.Stop {
	case provider.Complete:
		return true
	case provider.Refused:
		message := "The model refused to answer" + explained(cmp.Or(got.Detail, got.Text))
		k.add(repairable(FromProvider, CheckRefusal, "", message).means(spec.Stop))
	case provider.CutOff:
		limit := "the model's output limit"
		if c.limits.OutputTokens > 0 {
			limit = fmt.Sprintf("the output limit of %d tokens", c.limits.OutputTokens)
		}
		message := "The reply was cut off at " + limit + ". Raise limits.output_tokens, or ask for less."
		k.add(repairable(FromProvider, CheckCutOff, "", message).advising(shorter))
	default:
		message := "The reply stopped before it was complete" + explained(got.Detail)
		k.add(repairable(FromProvider, CheckCutOff, "", message).advising("Your reply stopped before it was complete. Give the whole answer."))
	}
	return false
}

// explained ends a sentence with a provider's own words, if there are any.
func explained(detail string) string {
	if detail = oneLine(detail); detail == "" {
		return "."
	}
	return ": " + clip(detail)
}

// readable is checks 3 and 4: there is an answer, and only one way to read it.
func (c *call) readable(k *checked, got *answer) bool {
	if len(got.Text) > provider.MaxReplyBytes {
		message := fmt.Sprintf("The reply is larger than the limit of %d MiB. Give a shorter answer.", provider.MaxReplyBytes>>20)
		k.add(repairable(FromVerification, CheckSize, "", message))
		return false
	}
	var problem *reply.Problem
	if c.pipeline.IsText() {
		if k.value = jsonval.NewString(reply.Text(got.Text)); k.value.Text() == "" {
			problem = &reply.Problem{Empty: true, Message: "The reply is empty. Write the answer."}
		}
	} else {
		problem = c.pipeline.format(got.dialect).read(k, got.Text)
	}
	if problem != nil && problem.Empty {
		empty := repairable(FromVerification, CheckEmpty, "", problem.Message)
		if got.Detail != "" {
			empty.Message += " The provider says" + explained(got.Detail)
		}
		k.add(empty)
		return false
	}
	k.resendable = got.Text
	if problem != nil {
		k.add(repairable(FromVerification, CheckJSON, problem.Path, problem.Message))
	}
	return problem == nil
}

// fitsSchema is check 5, made here whatever the provider promised.
func (c *call) fitsSchema(ctx context.Context, k *checked) bool {
	output := c.pipeline.Output
	if k.value.IsNull() {
		k.add(repairable(FromVerification, CheckSchema, "", "The answer is null. Give a real answer."))
		return false
	}
	if output == nil {
		return true
	}
	failures, err := checkSchema(ctx, output, k.value, len(k.resendable))
	if err != nil {
		failures = []schema.Finding{{Message: "The answer could not be checked against the schema. Give a simpler one."}}
	}
	for _, f := range failures {
		k.add(repairable(FromVerification, CheckSchema, f.Path, f.Message))
	}
	k.value = output.Arrange(k.value)
	return len(k.findings) == 0
}

// checkSchema spends a goroutine on a reply so large that its check could outlast the call.
func checkSchema(ctx context.Context, s *schema.Schema, value jsonval.Value, replyBytes int) ([]schema.Finding, error) {
	const quickBytes = 1 << 20
	if replyBytes <= quickBytes {
		return s.Check(value, "answer"), nil
	}
	return supervise(ctx, func() ([]schema.Finding, error) { return s.Check(value, "answer"), nil })
}

// adjust begins check 6. An adjusted value has to fit the schema again.
func (c *call) adjust(ctx context.Context, k *checked, rules *celrules.Attempt) bool {
	adjusted, failures := rules.Adjust(k.value)
	if k.addRules(failures); len(failures) > 0 {
		return false
	}
	k.value, k.shown, k.fromContext = adjusted.Value, adjusted.Shown, adjusted.FromContext
	for _, change := range adjusted.Changes {
		k.adjustments = append(k.adjustments, Adjustment{change.Path, change.From.AppendJSON(nil), change.To.AppendJSON(nil), change.Reason})
	}
	if len(adjusted.Changes) == 0 || c.fitsSchema(ctx, k) {
		return true
	}
	for i, f := range k.findings {
		k.findings[i].Message = "After the adjustments: " + f.Message
		k.findings[i].advice = k.withoutContext(k.findings[i].Message)
	}
	return false
}

func (c *call) fitsGoType(k *checked) bool {
	c.answer.SetZero()
	mismatch := gotype.Decode(k.value, c.answer.Addr().Interface())
	if mismatch != nil {
		k.add(repairable(FromVerification, CheckGoType, mismatch.Path, mismatch.Message).advising(k.withoutContext(mismatch.Message)))
	}
	return mismatch == nil
}

// withoutContext withholds a message that may quote the value, if an adjustment has put context into it.
func (k *checked) withoutContext(message string) string {
	if k.fromContext {
		return uncheckable
	}
	return message
}

func (k *checked) addRules(failures []celrules.Finding) {
	for _, f := range failures {
		if f.MissingFact && f.OnFail != spec.Warn {
			f.OnFail = spec.Stop
		}
		k.add(repairable(FromValidator, f.Check, f.Path, f.Message).means(cmp.Or(f.OnFail, spec.Retry)))
	}
}
