package loop

import (
	"context"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Replayer puts the answers of past calls through the loop again, with the
// checks that an intent's files spell out today. It calls no model and no code
// of the app's, no observer sees it, and it works on an intent that is switched off.
type Replayer struct{ intent Intent }

// Replayer returns a replayer of the intent.
func (i Intent) Replayer() Replayer {
	p := i.replayable()
	return Replayer{Intent{Pipeline: p, Engine: New(Config{Timezone: i.Engine.config.Timezone, Logger: i.Engine.config.Logger})}}
}

func (p *Pipeline) replayable() *Pipeline {
	p = p.Variant()
	p.Validators, p.JudgeMode, p.Steps = nil, spec.Never, slices.Clone(p.Steps)
	for i := range p.Steps {
		step := &p.Steps[i]
		step.validators, step.Pipeline = step.Pipeline.validatorNames(), step.Pipeline.replayable()
	}
	return p
}

// Replay returns how a call that had at least one attempt would end today.
// What cannot be run again, such as the judge, is taken to say what it said
// then. The call has no more attempts than it had.
func (r Replayer) Replay(ctx context.Context, call engine.Call, then *engine.Report) (result Result) {
	c := newCall(r.intent, []engine.Option{engine.WithFacts(hidden.Get(call.Context)), engine.At(call.Now)})
	c.replay(then, call.Validators)
	execute(ctx, c, hidden.Get(call.Input), &result)
	return result
}

// replay supplies the replies of a past call.
func (c *call) replay(then *engine.Report, validators []string) {
	var replies []asked
	for _, attempt := range then.Attempts {
		replies = append(replies, c.again(attempt, validators))
	}
	// A call that was cut short in a later attempt had not had its last chance.
	if last := len(then.Issues) - 1; last >= 0 && then.Issues[last].Attempt > len(replies) {
		replies = append(replies, asked{halt: &halt{ending: then.Ending, issues: then.Issues[last:]}})
	}
	c.replayed = then
	c.supply(replies...)
}

func (c *call) again(attempt engine.Attempt, validators []string) asked {
	got := &modelReply{Reply: provider.Reply{Text: attempt.RawOutput, Model: attempt.Model, Stop: attempt.Stop}, providerName: attempt.Provider}
	if answer := hidden.Get(attempt.Answer); !answer.IsNull() {
		got.Text = c.pipeline.ReplyOf(answer)
	}
	again := asked{reply: got}
	for _, issue := range attempt.Issues {
		byApp := issue.Source == engine.FromValidator && (issue.Check == engine.CheckCaller || slices.Contains(validators, issue.Check))
		if byApp || issue.Source == engine.FromJudge || issue.Source == engine.FromVerification && issue.Check == engine.CheckGoType {
			again.standing = append(again.standing, finding{Issue: issue, means: issue.OnFail})
		}
	}
	return again
}

// ReadAnswers fills in the answers of a record that has only the replies, which were written for that dialect.
func (p *Pipeline) ReadAnswers(report *engine.Report, dialect provider.Dialect) {
	read := func(attempt *engine.Attempt) {
		if attempt != nil && attempt.Stop == provider.Complete {
			r, _ := p.read(attempt.RawOutput, dialect, new(reply.Lists))
			attempt.Answer = Data(r.value)
		}
	}
	for i := range report.Attempts {
		read(&report.Attempts[i])
	}
	read(report.Unfinished)
}
