package celrules

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/spec"
)

func (c *compiler) warnf(at diag.Span, help, format string, args ...any) {
	c.problems.Add(diag.Warningf(at, format, args...).WithHelp("%s", help))
}

func (c *compiler) lintRule(r rule, sel selected, test *check.Expr) {
	c.addRisks(sel, test.Risks)
	if sel.guard == nil && r.onFail != spec.Warn {
		c.ensured = append(c.ensured, test.IfTrue...)
	}
	if test.AlwaysTrue {
		c.warnf(test.Span(), "change it so that a wrong answer makes it false, or remove it", "this rule is always true, so it checks nothing")
	}
	if test.NeverTrue && test.Sources != 0 {
		c.warnf(test.Span(), "change it so that a right answer makes it true", "this rule is never true, so every answer that it applies to fails")
	}
	if r.onFail.ReachesModel() && test.Raised.Within(check.OutputPath) && strings.Contains(strings.ToLower(string(test.Raised)), "confidence") {
		c.warnf(test.Span(), "use `on_fail: review`, so that a person sees the doubtful answer",
			"this rule asks the model to raise its own confidence, which it will do without being any surer")
	}
	if r.onFail == spec.Stop || r.onFail == spec.Review {
		if sel.guard != nil {
			c.warnIfSkipped(r, sel.guard, sel.guard.IfTrue)
		}
		c.warnIfSkipped(r, test, test.IfFalse)
	}
}

// warnIfSkipped warns of a rule that can fail only if all of needed is present.
func (c *compiler) warnIfSkipped(r rule, e *check.Expr, needed []check.Path) {
	for _, path := range needed {
		for _, copied := range c.copiedFacts {
			if copied.optional && copied.target == path {
				path = copied.fact
			}
		}
		if path.Within(check.ContextPath) && path == path.Fixed() && !slices.Contains(c.ensured, path) {
			c.warnf(e.Span(), "make the field required under `context`, so that a caller who forgets it gets an error",
				"this `%s` rule is skipped when `%s` is missing", r.onFail, path)
			return
		}
	}
}

// addRisks notes the risks that the `when` of their rule or adjustment does not guard.
func (c *compiler) addRisks(sel selected, risks []check.Risk) {
	if sel.guard != nil {
		if !sel.guard.Valid() {
			return
		}
		risks = check.Unguarded(risks, sel.guard.IfTrue)
	}
	c.risks = append(c.risks, risks...)
}

// warnOfRisks warns once for each optional field that is used without a guard.
func (c *compiler) warnOfRisks() {
	warned := map[check.Path]bool{}
	for _, risk := range check.Unguarded(c.risks, c.ensured) {
		if !warned[risk.Path] {
			warned[risk.Path] = true
			c.warnf(risk.Span(), "test `has("+risk.Source+")` first, under `when` or before `&&`, or give it a default with `.orValue(...)`",
				"`%s` is optional, and this fails when it has no value", risk.Source)
		}
	}
}
