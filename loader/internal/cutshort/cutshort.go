// Package cutshort spots files that their writer may not have finished.
//
// The first half of an intent file is often a valid intent, only without its
// rules. Nothing in the text proves that more is coming, so this package errs
// towards suspicion wherever a mistake would let an answer past a check.
package cutshort

import (
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/constraint"
	"github.com/intentd/intentd/loader/internal/tree"
	"github.com/intentd/intentd/spec"
)

// New reports whether an intent with no live revision may be unfinished. With
// nothing to compare it to, any that compiles may be. One that does not
// compile can do no harm, and its author wants to hear of it.
func New(unit *compile.Unit) bool {
	own := unit.Files[0]
	return unit.Pipeline != nil || own.Fault == "" && strings.TrimSpace(own.Text) == ""
}

// Edit reports whether the files of next may be an unfinished rewrite of those of live.
func Edit(live, next *compile.Unit) bool {
	before := make(map[string]string, len(live.Files))
	for _, file := range live.Files {
		before[file.Path] = file.Text
	}
	newEnding := false
	for _, file := range next.Files {
		old, known := before[file.Path]
		switch {
		case file.Fault == tree.Missing && known:
			return true
		case file.Fault != "":
		case !known:
			newEnding = true
		case lostEnding(old, file.Text):
			return true
		default:
			newEnding = newEnding || !sameEnding(old, file.Text)
		}
	}
	if next.Pipeline == nil {
		return false
	}
	// A cut can alter a check only if it also alters how some file ends.
	removed, altered := compare(checksOf(live), checksOf(next))
	return removed || altered && newEnding
}

func lines(text string) []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\r", "")), "\n")
}

// sameEnding also counts the last line, since one such as `on_fail: stop` ends many parts of a file.
func sameEnding(before, after string) bool {
	old, now := lines(before), lines(after)
	last := now[len(now)-1]
	differs := func(line string) bool { return line != last }
	return old[len(old)-1] == last && len(slices.DeleteFunc(now, differs)) >= len(slices.DeleteFunc(old, differs))
}

// lostEnding reports whether a file now stops at or within a line that used
// to be followed by more, whatever else has changed above it.
func lostEnding(before, after string) bool {
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	if strings.HasPrefix(after, before) {
		return false
	}
	if strings.HasPrefix(before, after) {
		return true
	}
	now := lines(after)
	last := now[len(now)-1]
	return !sameEnding(before, after) && slices.ContainsFunc(lines(before), func(line string) bool { return strings.HasPrefix(line, last) })
}

// check is anything in an intent that can keep a call from passing.
type check struct {
	identity string // stays the same when the check is edited
	body     string // what it does
}

func compare(before, after []check) (removed, altered bool) {
	exact, unmatched := map[check]int{}, map[string]int{}
	for _, c := range after {
		exact[c]++
		unmatched[c.identity]++
	}
	var missing []check
	for _, c := range before {
		if exact[c] == 0 {
			missing = append(missing, c)
			continue
		}
		exact[c]--
		unmatched[c.identity]--
	}
	for _, c := range missing {
		if unmatched[c.identity]--; unmatched[c.identity] < 0 {
			return true, false
		}
	}
	return false, len(missing) > 0
}

func checksOf(unit *compile.Unit) (checks []check) {
	add := func(identity string, body ...any) { checks = append(checks, check{identity, fmt.Sprintf("%#v", body)}) }
	intent := unit.Spec
	for _, include := range intent.Include {
		add("include " + include.Value)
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
		add(identity, rule.Rule.Value, rule.When.Value, rule.Each.Value, rule.OnFail)
	}
	for _, validator := range intent.Validators {
		add("validator "+validator.Name.Value, validator.With.String(), validator.OnFail)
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
		"off switch": intent.Disabled, "output": intent.Output != nil,
		"judge always": judge.Mode == spec.Always, "judge": judge.Mode != spec.Never, "verdict needed": !judge.PassUnreadable,
	} {
		if present {
			add(identity)
		}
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
