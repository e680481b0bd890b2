package loop

import (
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

// supplyStep gives a step's call its replies, if the whole is being verified or replayed.
func (c *call) supplyStep(sub *call, step *Step, n, of int) *halt {
	lacks := func(format string, args ...any) *halt {
		return haltf(engine.EndStopped, engine.FromGuardrail, engine.CheckStep, format, args...)
	}
	switch {
	case c.replayed != nil:
		i := slices.IndexFunc(c.replayed.Steps, func(then engine.Step) bool { return then.Name == step.Name })
		if i < 0 || len(c.replayed.Steps[i].Results) != of || len(c.replayed.Steps[i].Results[n].Attempts) == 0 {
			return lacks("It would now make calls that it did not make then, so there is no answer to check.")
		}
		sub.replay(&c.replayed.Steps[i].Results[n].Report, step.validators)
	case c.supplied != nil:
		replies, _ := jsonval.Parse(c.supplied[0].reply.Text) // what is not JSON has no reply for any step
		reply := replies.Get(step.Name)
		switch {
		case step.Each && len(reply.Items()) != of:
			return lacks("The reply must be a JSON object that has a list of %d replies under `%s`.", of, step.Name)
		case step.Each:
			reply = reply.Items()[n]
		case reply.IsNull():
			return lacks("The reply must be a JSON object that has this step's reply under `%s`.", step.Name)
		}
		sub.supply(asked{reply: &modelReply{Reply: provider.Reply{Text: sub.pipeline.ReplyOf(reply), Stop: provider.Complete}}})
	}
	return nil
}

// standIn returns a test's answer for a step, once the step would have taken its inputs.
func (c *call) standIn(i int, planned []celrules.StepCall) (jsonval.Value, *halt) {
	step := &c.pipeline.Steps[i]
	for n, plan := range planned {
		sub := c.within(Intent{Pipeline: step.Pipeline.Variant(), Engine: c.engine}, plan.Context)
		if stop := sub.admit(plan.Input); stop != nil {
			return jsonval.Value{}, c.stepFailure(i, n, &stepCall{*sub.notStarted(stop), &history{issues: stop.issues}})
		}
	}
	answer, given := c.pipeline.StandIns.Lookup(step.Name)
	if !given {
		return answer, setupf("The step `%s` runs, and the test gives no answer for it. Add one under `steps`.", step.Name)
	}
	return answer, nil
}
