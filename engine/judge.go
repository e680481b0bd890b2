package engine

import (
	"context"
	"strings"

	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// Judge gives a verdict in place of a model: the problems of an answer, or
// none if it passes. An error counts as a verdict that cannot be read.
type Judge func(ctx context.Context, c JudgeCase) (problems []string, err error)

// JudgeCase is an answer that has passed every other check. It holds nothing
// from the call's context.
type JudgeCase struct {
	Intent         string
	System, Prompt string // as rendered for the model
	Criteria       string
	Input, Answer  registry.Data
}

func (c *call) wantsJudge() bool {
	engine, file := c.engine.config.JudgeMode, c.pipeline.JudgeMode
	wanted := engine == spec.Always || file == spec.Always || c.useJudge && file != spec.Never
	if wanted && engine == spec.Never {
		c.warn("The judge did not run, because judging is switched off for this program.")
		return false
	}
	return wanted
}

// judge is check 7.
func (c *call) judge(ctx context.Context) (findings []finding, stop *halt) {
	judgeCtx := c.observers.judge(ctx)
	defer func() { c.observers.judgeEnd(judgeCtx, findings) }()

	var problems []string
	if c.engine.config.Judge != nil {
		problems, stop = c.askCustomJudge(judgeCtx)
	} else {
		problems, stop = c.askModelJudge(judgeCtx)
	}
	if stop != nil {
		return nil, c.withoutVerdict(ctx, stop)
	}
	c.report.Judged = true
	for _, problem := range problems {
		if strings.TrimSpace(problem) == "" {
			problem = unexplained
		}
		findings = append(findings, repairable(FromJudge, CheckJudge, "", problem))
	}
	return findings, nil
}

const unexplained = "The judge did not pass the answer and gave no reason. Compare the answer with the request again."

// withoutVerdict ends the call, unless the intent has chosen to do without a
// judge that fails. A limit ends it regardless.
func (c *call) withoutVerdict(ctx context.Context, stop *halt) *halt {
	if interruption := c.interrupted(ctx); interruption != nil {
		return interruption
	}
	last := stop.issues[len(stop.issues)-1]
	if last.Source == FromGuardrail && last.Check != CheckRequestTime {
		return stop
	}
	if !c.pipeline.PassUnreadableJudge {
		for i := range stop.issues {
			stop.issues[i].Message = "The answer could not be judged. " + stop.issues[i].Message
		}
		return stop
	}
	c.last.warnings = append(c.last.warnings, "The answer was not judged, which on_unreadable: pass allows. "+last.Message)
	c.engine.config.Logger.WarnContext(ctx, "an answer went unjudged because the judge gave no readable verdict",
		"intent", c.pipeline.Name, "revision", c.pipeline.Revision)
	return nil
}

func (c *call) askCustomJudge(ctx context.Context) ([]string, *halt) {
	judge, submitted := c.engine.config.Judge, JudgeCase{
		Intent: c.pipeline.Name, System: c.prompt.System, Prompt: c.prompt.User.Text, Criteria: c.prompt.Criteria,
		Input: registry.Data(c.vars.Input), Answer: registry.Data(c.last.shown),
	}
	problems, err := supervise(ctx, func() ([]string, error) { return judge(ctx, submitted) })
	if err != nil {
		return nil, haltf(FromJudge, CheckJudge, "The app's judge failed: %v", err).because(err)
	}
	return problems, nil
}
