package parse

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

var (
	stepKeys = section{
		where: "in an item of `steps`", sample: "run: classify-document",
		keys:     []string{"name", "run", "when", "each", "concurrency", "input", "context"},
		required: []string{"name: sorted", "run: classify-document"},
		synonyms: map[string]string{"intent": "run", "call": "run", "uses": "run", "if": "when", "for_each": "each", "foreach": "each", "with": "input", "id": "name"},
	}
	// askingKeys and askingLimits are about a model, of which a file with steps asks none.
	askingKeys   = []string{"prompt", "system", "history", "examples", "model", "params", "judge", "repair", "escalate", "stream", "cache", "rollout"}
	askingLimits = []string{"attempts", "request_time", "output_tokens"}
)

func (r *reader) steps(list entry) (steps []intentfile.Step) {
	const mostAtOnce = 100
	seen := names{}
	items := r.list(list, stepKeys.sample)
	if len(items) == 0 && !list.HasFault() {
		r.failEmpty(list)
	}
	for _, item := range items {
		step := intentfile.Step{Concurrency: 8}
		for _, e := range r.keys(item, &stepKeys) {
			switch e.name {
			case "name":
				if step.Name = r.word(e); step.Name.Value != "" && !isIdentifier(step.Name.Value) {
					r.Fail(e.Span, code(step.Name.Value)+" cannot be used as a name in expressions", "use letters, digits and `_`, starting with a letter, as in `first_pass`")
				}
				seen.claim(r, step.Name, "steps")
			case "run":
				if step.Run = r.word(e); strings.Contains(step.Run.Value, "${") {
					r.Fail(e.Span, "`run` is the name of an intent, and cannot be worked out", "write a step for each intent that may run, and choose among them with `when`")
					step.Run.Value = ""
				}
			case "when":
				step.When = r.text(e)
			case "each":
				step.Each = r.expressionOrList(e)
			case "concurrency":
				if step.Concurrency = r.count(e, 1); step.Concurrency > mostAtOnce {
					r.mismatch(e, "from 1 to 100", "")
				} else if item.Get("each") == nil {
					r.Fail(e.key, "`concurrency` is for a step with `each`", "remove it: the steps themselves run one after another")
				}
			case "input":
				step.Input = r.stepValue(e)
			case "context":
				step.Context = r.stepValue(e)
			}
		}
		if step.Name.Value != "" && step.Run.Value != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

// stepValue reads a value whose texts are templates.
func (r *reader) stepValue(e entry) *intentfile.StepValue {
	value := &intentfile.StepValue{Kind: e.Kind, Span: e.key}
	switch e.Kind {
	case jsonval.Object:
		for _, pair := range e.Pairs {
			part := r.stepValue(entryOf(pair))
			part.Name = pair.Key.Value
			value.Parts = append(value.Parts, part)
		}
	case jsonval.Array:
		for _, item := range e.Items {
			value.Parts = append(value.Parts, r.stepValue(e.item(item)))
		}
	case jsonval.String:
		value.Template = r.text(e)
	default:
		value.Literal = r.data(e, schema.Anything).Value
	}
	return value
}

func (r *reader) refuseAsking(intent *intentfile.Intent, entries []entry) {
	for _, e := range entries {
		if slices.Contains(askingKeys, e.name) {
			r.Fail(e.key, "a file with `steps` asks no model itself, so it has no "+code(e.name), "move it to the intent that a step runs")
		}
	}
	for _, key := range askingLimits {
		if at, written := intent.LimitSpans[key]; written {
			r.Fail(at, code(key)+" is for each step to limit", "move it to the intent that a step runs; `time`, `model_calls`, `tokens` and `cost_usd` can cover all steps")
		}
	}
}
