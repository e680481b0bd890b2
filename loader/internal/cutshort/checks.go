package cutshort

import (
	"fmt"
	"slices"

	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/constraint"
	"github.com/intentd/intentd/spec"
)

// check is anything in an intent that can keep a call from passing.
type check struct {
	effect   string // the same for two checks that do the same
	identity string // stays the same when the effect is edited
	name     string // of a rule or validator
}

const offSwitch = "off switch"

func compare(before, after []check) (removed, altered bool) {
	lost, identities := unmatched(before, after), map[string]int{}
	for _, c := range unmatched(after, before) {
		identities[c.identity]++
	}
	for _, c := range lost {
		if identities[c.identity]--; identities[c.identity] < 0 {
			return true, false
		}
	}
	return false, len(lost) > 0
}

// Changed describes what next checks differently from before, or no longer does, apart from the rules and validators that it lacks.
func Changed(before, next *compile.Unit) (changed []string) {
	for _, c := range unmatched(checksOf(before), checksOf(next)) {
		if c.name == "" && c.identity != offSwitch || slices.Contains(next.Checks(), c.name) {
			changed = append(changed, c.identity)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// unmatched returns the checks that have no counterpart of the same effect among the others.
func unmatched(checks, others []check) (rest []check) {
	effects := make(map[string]int, len(others))
	for _, c := range others {
		effects[c.effect]++
	}
	for _, c := range checks {
		if effects[c.effect]--; effects[c.effect] < 0 {
			rest = append(rest, c)
		}
	}
	return rest
}

func checksOf(unit *compile.Unit) (checks []check) {
	effect := func(parts ...any) string { return fmt.Sprintf("%#v", parts) }
	add := func(identity string, body ...any) {
		checks = append(checks, check{effect(identity, body), identity, ""})
	}
	intent := unit.Spec
	for _, include := range intent.Include {
		add("include " + include.Value)
	}
	for _, step := range intent.Steps {
		add("step "+step.Name.Value, step.Run.Value, step.When.Value, step.Each.Value)
	}
	for _, let := range intent.Let {
		add("let "+let.Name.Value, let.Expr.Value)
	}
	for _, rule := range intent.Rules {
		// A rule without a name is numbered by its place, which a cut and an insertion above it would keep filled.
		identity := "rule saying " + rule.Message.Value
		if compile.Named(rule) {
			identity = "rule " + rule.Name.Value
		}
		checks = append(checks, check{effect("rule", rule.Rule.Value, rule.When.Value, rule.Each.Value, rule.OnFail), identity, rule.Name.Value})
	}
	if output := unit.Schemas.Output; output != nil {
		for _, choices := range output.Choices() {
			add("choices "+choices.File+choices.Pointer, choices.Template)
		}
	}
	for _, validator := range intent.Validators {
		add("validator "+validator.Name.Value, validator.With.String(), validator.OnFail)
		checks[len(checks)-1].name = validator.Name.Value
	}
	for _, adjustment := range intent.Adjust {
		for _, set := range adjustment.Set {
			value := set.Literal.Value.String()
			if set.Template != nil {
				value = set.Template.Value
			}
			add("adjustment of "+set.Path.Value, value, adjustment.When.Value, adjustment.Each.Value)
		}
	}
	for key := range intent.LimitSpans {
		add("limit "+key, intent.Limits)
	}
	judge := intent.Judge
	for identity, present := range map[string]bool{
		offSwitch: intent.Disabled, "output": intent.Output != nil,
		"judge always": judge.Mode == spec.Always, "judge": judge.Mode != spec.Never, "verdict needed": !judge.PassUnreadable,
	} {
		if present {
			add(identity)
		}
	}
	if intent.Locale != "" {
		add("locale", intent.Locale)
	}
	if judge.Criteria.Value != "" {
		add("criteria", judge.Criteria.Value)
	}
	for name, s := range map[string]*schema.Schema{"input": unit.Schemas.Input, "context": unit.Schemas.Context, "output": unit.Schemas.Output} {
		for _, c := range constraint.List(s) {
			add(name+" "+c.Pointer, c.Value.String())
		}
	}
	return checks
}
