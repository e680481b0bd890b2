package loop

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

// checked is what checks 5 and 6 made of an answer.
type checked struct {
	value       jsonval.Value // after the adjustments
	typed       any           // a pointer to value as the caller's type
	shown       jsonval.Value // value, less what was drawn from context
	fromContext bool          // the two differ
	findings    []finding
	warned      []finding
	adjustments []engine.Adjustment
	warnings    []string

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
	if f.means == spec.Warn {
		k.warned = append(k.warned, f)
	} else {
		k.findings = append(k.findings, f)
	}
}

// check runs checks 5 and 6. Each step needs the one before it to have passed.
func (c *call) check(ctx context.Context, attempt int, answer jsonval.Value, replyBytes int) (k checked, stop *halt) {
	if k.value = answer; !c.fitsAsked(ctx, &k, replyBytes) {
		return k, nil
	}
	rules := c.pipeline.Program.Begin(ctx, c.vars)
	defer rules.End()
	if !c.adjust(ctx, &k, rules, replyBytes) || !c.fitsGoType(&k) {
		return k, nil
	}
	k.addRules(rules.Rules(k.value))
	k.warnings = rules.Warnings()
	stop = c.runValidators(ctx, attempt, &k)
	return k, stop
}

// fitsAsked is check 5, made here whatever the provider promised.
func (c *call) fitsAsked(ctx context.Context, k *checked, replyBytes int) bool {
	for _, pointer := range c.pipeline.Program.Unasked(k.value) {
		k.add(repairable(engine.FromVerification, engine.CheckSchema, pointer, fmt.Sprintf("`%s` is filled in afterwards. Leave it out.", jsonval.Dotted(pointer))))
	}
	return len(k.findings) == 0 && fitsSchema(ctx, k, c.pipeline.asked(), replyBytes)
}

func fitsSchema(ctx context.Context, k *checked, output *schema.Schema, replyBytes int) bool {
	if k.value.IsNull() {
		k.add(repairable(engine.FromVerification, engine.CheckSchema, "", "The answer is null. Give a real answer."))
		return false
	}
	if output == nil {
		return true
	}
	failures, err := checkSchema(ctx, output, k.value, replyBytes)
	if err != nil {
		failures = []schema.Finding{{Message: "The answer could not be checked against the schema. Give a simpler one."}}
	}
	for i, f := range failures {
		if i < maxAdvice { // the model is shown no more, and each hint searches the answer
			f.Message += hint(f, k.value, output.Shape())
		}
		k.add(repairable(engine.FromVerification, engine.CheckSchema, f.Path, f.Message))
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
func (c *call) adjust(ctx context.Context, k *checked, rules *celrules.Attempt, replyBytes int) bool {
	adjusted, failures := rules.Adjust(k.value)
	if k.addRules(failures); len(failures) > 0 {
		for i, f := range k.findings { // there is no whole answer to hold for review
			switch f.means {
			case spec.Review:
				k.findings[i] = f.meaning(spec.Stop)
			case spec.RetryThenReview:
				k.findings[i] = f.meaning(spec.Retry)
			}
		}
		return false
	}
	k.value, k.shown, k.fromContext = adjusted.Value, adjusted.Shown, adjusted.FromContext
	for _, change := range adjusted.Changes {
		k.adjustments = append(k.adjustments, engine.Adjustment{
			Path: change.Path, From: change.From.AppendJSON(nil), To: change.To.AppendJSON(nil), Reason: change.Reason, Derived: change.Derived,
		})
	}
	if p := c.pipeline; len(adjusted.Changes) == 0 && p.asked() == p.Output || fitsSchema(ctx, k, p.Output, replyBytes) {
		return true
	}
	for i, f := range k.findings {
		f.Message = "After the adjustments: " + f.Message
		f.advice = k.withoutContext(f.Message)
		if blame := adjusted.Blame(f.Path); blame != "" {
			f.Message, f.blocked = f.Message+" "+blame, celrules.MissingFact
			f = f.meaning(spec.Stop)
		}
		k.findings[i] = f
	}
	return false
}

func (c *call) fitsGoType(k *checked) bool {
	k.typed = reflect.New(c.answerType).Interface()
	mismatch := gotype.Decode(k.value, k.typed)
	if mismatch != nil {
		k.add(repairable(engine.FromVerification, engine.CheckGoType, mismatch.Path, mismatch.Message).advising(k.withoutContext(mismatch.Message)))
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
	for _, failure := range failures {
		f := repairable(engine.FromValidator, failure.Check, failure.Path, failure.Message).meaning(cmp.Or(failure.OnFail, spec.Retry))
		if f.blocked = failure.Blocked; f.blocked != celrules.NoObstacle && f.means != spec.Warn {
			f = f.meaning(spec.Stop) // asked to mend it, a model would change a right answer
		}
		k.add(f)
	}
}
