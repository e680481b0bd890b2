package loop

import (
	"fmt"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/spec"
)

// finding is an issue with what the loop needs to act on it.
type finding struct {
	engine.Issue
	means spec.OnFail // OnFail, or review once a retry_then_review has had its retry
	// advice is what the model is told. It differs from Message where that
	// holds something that a model must not see.
	advice  string
	blocked celrules.Obstacle
	cause   error // from the app's code
}

// repairable returns a finding that the model is asked to fix.
func repairable(source engine.Source, check, path, message string) finding {
	return finding{Issue: engine.Issue{Source: source, Check: check, Path: path, Message: message}, advice: message}.meaning(spec.Retry)
}

func (f finding) meaning(onFail spec.OnFail) finding {
	f.OnFail, f.means = onFail, onFail
	return f
}

func (f finding) advising(advice string) finding {
	f.advice = advice
	return f
}

// ending returns how a finding that means stop ends the call.
func (f finding) ending() engine.Ending {
	switch {
	case f.blocked == celrules.MissingFact:
		return engine.EndMissingFact
	case f.blocked == celrules.SpentBudget:
		return engine.EndOverLimit
	case f.Source == engine.FromProvider:
		return engine.EndRefused
	}
	return engine.EndStopped
}

func issuesOf(findings []finding) []engine.Issue {
	issues := make([]engine.Issue, len(findings))
	for i, f := range findings {
		issues[i] = f.Issue
	}
	return issues
}

// halt ends a call at once.
type halt struct {
	ending     engine.Ending
	issues     []engine.Issue
	cause      error
	retryAfter time.Duration
}

func haltf(ending engine.Ending, source engine.Source, check, format string, args ...any) *halt {
	return &halt{ending: ending, issues: []engine.Issue{{Source: source, Check: check, Message: fmt.Sprintf(format, args...)}}}
}

func setupf(format string, args ...any) *halt {
	return haltf(engine.EndSetup, engine.FromGuardrail, engine.CheckSetup, format, args...)
}

func (h *halt) because(cause error) *halt {
	h.cause = cause
	return h
}

func panicError(panicked any) error {
	if err, ok := panicked.(error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %v", panicked)
}

// urlSecrets matches the user and the query of a URL, where keys tend to be.
var urlSecrets = lazy.Regexp(`(\w://)(?:[^\s/"]*@)?([^\s?"]*)(?:\?[^\s"]*)?`)

// errorText is what a message may say of an error from the app's own code.
func (c *call) errorText(check string, err error) string {
	text := urlSecrets().ReplaceAllString(err.Error(), "$1$2")
	if !c.options.HideErrors {
		return text
	}
	c.logger().Error("the app's code failed during a call", "check", check, "error", text)
	return "the log has the reason, under this call's id."
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// clip keeps a message that quotes a long value from swamping a request.
func clip(text string) string {
	const limit = 2000
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
