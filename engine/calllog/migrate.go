package calllog

import (
	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// complete works out, as far as its issues tell, what a result logged by the
// first release does not say: why it ended, and what each attempt came to.
func complete(r *engine.Report) {
	r.Ending = endingOf(r)
	meant := func(issue *engine.Issue) {
		switch last := issue.Attempt == len(r.Attempts); {
		case issue.Attempt == 0, issue.Attempt > len(r.Attempts), issue.Check == engine.CheckRefusal:
			issue.OnFail = spec.Stop
		case last && r.Ending == engine.EndReview:
			issue.OnFail = spec.Review
		default:
			issue.OnFail = spec.Retry
		}
	}
	for i := range r.Issues {
		meant(&r.Issues[i])
	}
	for i := range r.Attempts {
		attempt := &r.Attempts[i]
		attempt.Stop, attempt.Judged = provider.Complete, r.Judged && i == len(r.Attempts)-1
		for j, issue := range attempt.Issues {
			switch meant(&attempt.Issues[j]); {
			case issue.Source == engine.FromJudge:
				attempt.Judged = true
			case issue.Source == engine.FromProvider && issue.Check == engine.CheckRefusal:
				attempt.Stop = provider.Refused
			case issue.Source == engine.FromProvider:
				attempt.Stop = provider.CutOff
			}
		}
	}
	if r.Ending == engine.EndUnjudged {
		r.Unfinished = &engine.Attempt{Number: len(r.Attempts) + 1, Provider: r.Provider, Model: r.Model, RawOutput: r.RawOutput, Stop: provider.Complete}
	}
}

func endingOf(r *engine.Report) engine.Ending {
	if r.Success {
		return engine.EndPassed
	} else if len(r.Issues) == 0 {
		return engine.EndChecksFailed
	}
	last := r.Issues[len(r.Issues)-1]
	switch finished := 1 <= last.Attempt && last.Attempt <= len(r.Attempts); {
	case r.Outcome == engine.Review:
		return engine.EndReview
	case finished && last.Source == engine.FromProvider && last.Check == engine.CheckRefusal:
		return engine.EndRefused
	case finished: // or stopped, which the log does not tell apart
		return engine.EndChecksFailed
	}
	switch last.Source {
	case engine.FromInput:
		return engine.EndBadInput
	case engine.FromProvider:
		return engine.EndProviderDown
	case engine.FromJudge:
		return engine.EndUnjudged
	case engine.FromValidator:
		return engine.EndAborted
	}
	switch last.Check {
	case engine.CheckTime, engine.CheckRequestTime:
		return engine.EndOutOfTime
	case engine.CheckModelCalls, engine.CheckTokens, engine.CheckCost:
		return engine.EndOverLimit
	default: // the other guardrails and their endings share their names
		return engine.Ending(last.Check)
	}
}
