package loop

import (
	"context"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

// verdict is what check 7 made of an answer.
type verdict struct {
	asked    asked // all its requests together
	given    bool
	findings []finding
	warnings []string
}

func (c *call) wantsJudge() (wanted bool, warnings []string) {
	program, file := c.engine.config.JudgeMode, c.pipeline.JudgeMode
	wanted = program == spec.Always || file == spec.Always || c.options.UseJudge && file != spec.Never
	if wanted && program == spec.Never {
		return false, []string{"The judge did not run, because judging is switched off for this program."}
	}
	if wanted && c.pasted && !c.options.UseJudge {
		return false, []string{"No judge ran on this pasted reply. A real call also has to pass the judge."}
	}
	return wanted, nil
}

// judge is check 7.
func (c *call) judge(ctx context.Context, judges []*model, before spending, attempt int, answer jsonval.Value) (v verdict, stop *halt) {
	judgeCtx := c.observers.judge(ctx)
	defer func() { c.observers.judgeEnd(judgeCtx, issuesOf(v.findings)) }()

	var problems []string
	if c.engine.config.Judge != nil {
		problems, stop = c.askCustomJudge(judgeCtx, answer)
	} else {
		problems, v.asked, stop = c.askModelJudge(judgeCtx, judges, before, attempt, answer)
	}
	if stop != nil {
		v.warnings, stop = c.withoutVerdict(ctx, stop)
		return v, stop
	}
	v.given = true
	for _, problem := range problems {
		if strings.TrimSpace(problem) == "" {
			problem = unexplained
		}
		v.findings = append(v.findings, repairable(engine.FromJudge, engine.CheckJudge, "", problem))
	}
	return v, nil
}

const unexplained = "The judge did not pass the answer and gave no reason. Compare the answer with the request again."

// withoutVerdict ends the call, unless the intent has chosen to do without a
// judge that fails. A limit ends it regardless.
func (c *call) withoutVerdict(ctx context.Context, stop *halt) (warnings []string, _ *halt) {
	if interruption := c.interrupted(ctx); interruption != nil {
		return nil, interruption
	}
	if stop.ending == engine.EndOverLimit {
		return nil, stop
	}
	if !c.pipeline.PassUnreadableJudge {
		for i := range stop.issues {
			stop.issues[i].Message = "The answer could not be judged. " + stop.issues[i].Message
		}
		return nil, stop
	}
	c.logger().WarnContext(ctx, "an answer went unjudged because the judge gave no readable verdict")
	return []string{"The answer was not judged, which on_unreadable: pass allows. " + stop.issues[len(stop.issues)-1].Message}, nil
}

func (c *call) askCustomJudge(ctx context.Context, answer jsonval.Value) ([]string, *halt) {
	judge, submitted := c.engine.config.Judge, engine.JudgeCase{
		Intent: c.pipeline.Name, System: c.prompt.System, Prompt: c.prompt.User.Text, Criteria: c.prompt.Criteria,
		Input: Data(c.vars.Input), Answer: Data(answer),
	}
	problems, err := supervise(ctx, func() ([]string, error) { return judge(ctx, submitted) })
	if err != nil {
		return nil, haltf(engine.EndUnjudged, engine.FromJudge, engine.CheckJudge, "The app's judge failed: %s", c.errorText(engine.CheckJudge, err)).because(err)
	}
	return problems, nil
}
