package loader

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/tree"
)

// link gives a revision's steps to the intents as they serve at the start of a
// call, with their trials, rollbacks and off switches. Where what serves takes or
// gives something else than the revision was typed for, its own copy runs.
func (c *Catalog) link(intents map[string]*served, revision *Revision) loop.Intent {
	intent := loop.Of(revision)
	if intent.Steps == nil {
		return intent
	}
	intent.Linker = func(step *loop.Step) (loop.Intent, func(*engine.Report)) {
		typedFor := revision.unit.Runs(step.Pipeline.Name)
		switch s := intents[typedFor.Name]; {
		case s != nil && s.Disabled:
			return c.refusing(loop.Definition{Name: s.Name, Disabled: true}), nil
		case s == nil || s.course == nil || !compile.SameContract(typedFor, s.Live.unit):
			return c.link(intents, c.newRevision(typedFor).switched(false)), nil
		default:
			t := c.takeTurn(intents, s)
			return t.intent, t.end
		}
	}
	return intent
}

// usersFirst orders entries so that an intent is decided after all that run it as a step.
func usersFirst(a, b *entry) int {
	reach := func(e *entry) int {
		if e.latest == nil || e.latest.revision == nil {
			return 1 << 30 // what it ran before it broke is known only once it is decided
		}
		return e.latest.unit.Reach()
	}
	return cmp.Or(cmp.Compare(reach(b), reach(a)), cmp.Compare(a.name, b.name))
}

// users returns the entries that run an intent as a step, if an edit changes what they were typed for.
func users(live *Revision, edit *compile.Unit, among []*entry) (found []*entry) {
	if edit.Pipeline == nil || len(among) == 0 || live != nil && compile.SameContract(live.unit, edit) {
		return nil
	}
	for _, e := range among {
		if accepted := e.accepted(); accepted != nil && accepted.unit.Runs(edit.Name) != nil && !compile.SameContract(accepted.unit.Runs(edit.Name), edit) {
			found = append(found, e)
		}
	}
	return found
}

func (c *Catalog) noteIfBrokenUser(e *entry) {
	c.brokenUsers = slices.DeleteFunc(c.brokenUsers, func(other *entry) bool { return other == e })
	if accepted := e.accepted(); accepted != nil && accepted.unit.Steps != nil && e.rejected() {
		c.brokenUsers = append(c.brokenUsers, e)
	}
}

// draftBreaks loads the files that run an intent, with a draft of it that files already has.
func (c *Catalog) draftBreaks(live *Revision, draft *compile.Unit, files *tree.Cache) (problems Diagnostics) {
	c.serving.Lock()
	entries := slices.Collect(maps.Values(c.entries))
	c.serving.Unlock()
	for _, user := range users(live, draft, entries) {
		if own := readAll(files, c.dir.Find(user.name)); len(own) > 0 {
			problems = append(problems, breaks(draft, user.name, c.gate(c.build(user.name, own, files), c.standingOf(user.name), toCheck))...)
		}
	}
	return problems.Sorted()
}

// onlyStepsChanged reports whether a file is as it was in an earlier revision, but for the intents that it runs.
func (c *Catalog) onlyStepsChanged(earlier string, newest *Revision) bool {
	if newest.unit.Steps == nil {
		return false
	}
	before, err := c.Revision(context.Background(), newest.Name(), earlier)
	return err == nil && before.unit.Files[0].Same(newest.unit.Files[0]) && compile.Compare(before.unit, newest.unit) == compile.NoDifference
}

// breaks is the error of an edit to what an intent takes or gives, with which a file that runs it does not load.
func breaks(edit *compile.Unit, user string, problems Diagnostics) Diagnostics {
	if !problems.HasErrors() {
		return nil
	}
	at := edit.Spec.Span
	if edit.Spec.Output != nil {
		at, _ = edit.Spec.Output.Locate("")
	}
	return edit.Show(Diagnostics{diag.Errorf(at, "this changes what the intent takes or gives, and `%s`, which runs it as a step, would not load", user).
		WithHelp("undo the change, or mend that file too: %s", problems.Errors()[0])})
}
