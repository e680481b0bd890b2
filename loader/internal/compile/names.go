package compile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
)

// builtInChecks are the names that results give to checks that no file defines.
var builtInChecks = []string{
	engine.CheckInput, engine.CheckContext, engine.CheckRefusal, engine.CheckCutOff, engine.CheckProvider,
	engine.CheckEmpty, engine.CheckJSON, engine.CheckSchema, engine.CheckGoType, engine.CheckSize,
	engine.CheckCaller, engine.CheckJudge, engine.CheckTime, engine.CheckRequestTime, engine.CheckModelCalls,
	engine.CheckTokens, engine.CheckCost, engine.CheckCancelled, engine.CheckDisabled, engine.CheckUnavailable,
	engine.CheckSetup, engine.CheckPanic, "adjust",
}

// checkNames makes sure that a name in a result stands for one check.
func (c *compiler) checkNames() {
	taken := map[string]intentfile.Text{}
	claim := func(name intentfile.Text) {
		if slices.Contains(builtInChecks, name.Value) {
			c.report(diag.Errorf(name.Span, "`%s` is the name of a built-in check", name.Value).
				WithHelp("choose another name, such as `%s-ok`, so that results can tell the two apart", name.Value))
		}
		taken[name.Value] = name
	}
	for _, validator := range c.Spec.Validators { // one may run twice, with other arguments
		claim(validator.Name)
	}
	validators := maps.Clone(taken)
	for _, rule := range c.Spec.Rules {
		if !Named(rule) {
			continue
		}
		name := rule.Name
		if _, clash := validators[name.Value]; clash {
			c.report(diag.Errorf(name.Span, "a validator is named `%s` too", name.Value).WithHelp("give the rule another name"))
		} else if first, clash := taken[name.Value]; clash && first.Span.File != name.Span.File { // the parser finds those within a file
			c.report(diag.Errorf(name.Span, "a rule in `%s` is named `%s` too", first.Span.File.Name, name.Value).WithHelp("give each its own name"))
		}
		claim(name)
	}
	for i, rule := range c.Spec.Rules {
		if Named(rule) {
			continue
		}
		name := &c.Spec.Rules[i].Name
		for n := 2; taken[name.Value].Value != ""; n++ {
			name.Value = fmt.Sprintf("%s-%d", rule.Name.Value, n)
		}
		taken[name.Value] = *name
	}
}

// Named reports whether a rule's name is its author's.
func Named(rule intentfile.Rule) bool { return rule.Name.Span.File != nil }

func (c *compiler) checkValidators() {
	known := slices.Concat(c.settings.Engine.Registry.Names(), c.settings.AppValidators)
	slices.Sort(known)
	known = slices.Compact(known)
	for _, validator := range c.Spec.Validators {
		name := validator.Name
		if name.Value == "" || slices.Contains(known, name.Value) {
			continue
		}
		help := "in intentd.yaml, give its address under `validators`, or list it under `app_validators` if a Go app registers it; a running service reads that at its next start"
		if diag.Closest(name.Value, known) != "" {
			help = diag.Suggest(name.Value, "validators", known)
		} else if len(known) > 0 {
			help = diag.Suggest(name.Value, "validators", known) + "\n" + help
		}
		c.report(diag.Errorf(name.Span, "there is no validator named `%s`", name.Value).WithHelp("%s", help))
	}
}
