package loop

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/provider"
)

// Intent is a pipeline on the engine that runs it.
type Intent struct {
	*Pipeline
	Engine  *Engine
	Standby *Standby // nil unless the pipeline is on trial
	Linker  Linker   // nil runs steps as they were compiled
}

// Of returns the intent inside a *loader.Revision.
func Of(revision hidden.Holder[Intent]) Intent { return hidden.Get(revision) }

// Result is the result of an untyped call.
type Result = engine.Result[json.RawMessage]

// Run makes one checked call. The input is any Go value that fits the
// intent's input schema; a json.RawMessage is read as JSON.
func Run[Out any](ctx context.Context, intent Intent, input any, opts ...engine.Option) (result engine.Result[Out]) {
	execute(ctx, newCall(intent, opts), input, &result)
	return result
}

// Verify puts a reply obtained elsewhere through the same checks, as a single
// attempt. It calls no model except a judge.
func Verify[Out any](ctx context.Context, intent Intent, input any, reply string, opts ...engine.Option) (result engine.Result[Out]) {
	c := newCall(intent, opts)
	c.supply(asked{reply: &modelReply{Reply: provider.Reply{Text: reply, Stop: provider.Complete}}})
	execute(ctx, c, input, &result)
	return result
}

// Paste is [Verify] for a person who is trying an intent out. It reads the reply
// as it would one from the intent's model, and no judge runs unless opts ask for one.
func (i Intent) Paste(ctx context.Context, input any, reply string, opts ...engine.Option) (result Result) {
	c := newCall(i, opts)
	c.pasted = true
	c.supply(asked{reply: &modelReply{Reply: provider.Reply{Text: reply, Stop: provider.Complete}}})
	execute(ctx, c, input, &result)
	return result
}

// Preview returns the first request that [Run] would send, and sends nothing.
// With no model configured, it is the request for a model that takes its
// schema in the prompt. A call that could not start has a result instead.
func (i Intent) Preview(ctx context.Context, input any, opts ...engine.Option) (engine.Request, *Result) {
	c := newCall(i, opts)
	stop := c.admit(input)
	if stop == nil && i.Steps != nil {
		return c.previewSteps(ctx, opts)
	} else if stop == nil {
		stop = c.prepare(ctx)
	}
	if stop != nil && errors.Is(stop.cause, ErrNoModel) {
		c.models.answerers, stop = []*model{{}}, c.render(ctx)
	}
	if stop != nil {
		return engine.Request{}, c.notStarted(stop)
	}
	first := c.models.answerers[0]
	return first.request(c.answerRequest(first, &coaching{}, false), 1), nil
}

// Refuse returns the result of a call whose input could not even be read, such
// as a row with a cell of the wrong type. No observer sees it.
func (i Intent) Refuse(issues []engine.Issue, opts ...engine.Option) Result {
	return *newCall(i, opts).notStarted(&halt{ending: engine.EndBadInput, issues: issues})
}

// Models returns the models that a call would ask, as provider/model in fallback order.
func (i Intent) Models() ([]string, error) {
	models, err := newCall(i, nil).chooseModels()
	names := make([]string, len(models.answerers))
	for i, m := range models.answerers {
		names[i] = m.fullName
	}
	return names, err
}

// Ready returns what keeps a call from one of its models, or nil. It sends
// nothing. The error is [ErrNoModel], an [*UnpricedError], a [*NotReadyError]
// or a mistake in a model's name.
func (i Intent) Ready(opts ...engine.Option) error {
	c := newCall(i, opts)
	judgesAll, _ := c.wantsJudge()
	c.options.UseJudge = len(i.JudgeModels) > 0 // a file that names a judge expects it to be asked for
	c.judging, _ = c.wantsJudge()
	models, err := c.chooseModels()
	if err != nil {
		return err
	}
	needed := [][]*model{models.answerers}
	if judgesAll {
		needed = append(needed, models.judges)
	}
	for _, list := range needed {
		if lacking := notReady(list); len(list) > 0 && len(lacking) == len(list) {
			return lacking[0]
		}
	}
	if lacking := notReady(slices.Concat(models.answerers, models.escalation, models.judges)); len(lacking) > 0 {
		lacking[0].Spare = true
		return lacking[0]
	}
	return nil
}
