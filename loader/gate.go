package loader

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/constraint"
	"github.com/intentd/intentd/loader/internal/cutshort"
	"github.com/intentd/intentd/loader/internal/tree"
)

// candidate is an intent's files, compiled and tested.
type candidate struct {
	unit     *compile.Unit
	revision *Revision // nil if it does not compile
	problems Diagnostics
	steps    []*candidate // the intent of each
	tables   []*tree.File // those that a scan follows for its entry
}

func (c *candidate) files() []*tree.File { return slices.Concat(c.unit.Files, c.tables) }

func (c *Catalog) build(name string, own []*tree.File, files *tree.Cache) *candidate {
	if len(own) > 1 {
		unit := compile.Rivals(name, own, c.settings)
		return &candidate{unit: unit, problems: unit.Problems}
	}
	return c.test(compile.Intent(name, own[0], files, c.settings), map[*compile.Unit]*candidate{})
}

// test runs the scripted tests of a unit and of its steps' intents, unless they are among those done.
func (c *Catalog) test(unit *compile.Unit, done map[*compile.Unit]*candidate) (built *candidate) {
	if built = done[unit]; built != nil {
		return built
	}
	built = &candidate{unit: unit, problems: unit.Problems}
	done[unit] = built
	if unit.Pipeline == nil {
		return built
	}
	defer func() {
		if panicked := recover(); panicked != nil {
			built.problems.Add(unit.ShowOne(unit.Panicked(panicked)))
		}
	}()
	built.revision = c.newRevision(unit)
	for _, step := range unit.Steps {
		built.steps = append(built.steps, c.test(step, done))
	}
	for _, test := range built.revision.Tests() {
		if test.Scripted {
			for _, failure := range built.revision.RunTest(context.Background(), test).Failures {
				built.problems.Add(failure.Diagnostic)
			}
		}
	}
	return built
}

func readAll(files *tree.Cache, paths []string) []*tree.File {
	read := make([]*tree.File, len(paths))
	for i, path := range paths {
		read[i] = files.Read(path, parse.MaxFileBytes)
	}
	return read
}

// purpose is why a candidate is put through the gate.
type purpose int

const (
	toServe   purpose = iota
	toPreview         // the verdict of toServe, with nothing logged
	toCheck           // it may be meant for another program, which has the app's validators and the keys
)

// gate returns all that speaks against a candidate in this program, at start-up,
// on a reload and for a draft alike. An error keeps it from going live.
func (c *Catalog) gate(built *candidate, before standing, why purpose) Diagnostics {
	unit := built.unit
	if unit.Spec == nil {
		return built.problems
	}
	var problems Diagnostics
	for _, use := range unit.Spec.Validators {
		name := use.Name.Value
		if validator, registered := c.settings.Engine.Registry.Lookup(name); registered && unit.Pipeline != nil {
			misfits := gotype.FitsOutput(validator.Type, unit.Pipeline.OutputShape())
			problems.Add(place(unit, unit.Spec.Output, misfits, ", for the validator `"+name+"`")...)
		} else if !registered && why != toCheck && slices.Contains(c.settings.AppValidators, name) {
			problems.Add(diag.Errorf(use.Name.Span, "the validator `%s` belongs to the app, and this program does not have it", name).
				WithHelp("run the intent in the app that registers the validator; `intentd check` and `intentd test` work without it"))
		}
	}
	for i, step := range built.steps {
		if found := c.gate(step, standing{}, why); found.HasErrors() {
			problems.Add(compile.StepProblem(unit.Spec.Steps[i].Run, found))
		}
	}
	if unit.Pipeline != nil {
		if before.live != nil {
			problems.Add(cutshort.CutRows(before.live.unit.Tables, unit.Tables)...)
		}
		for _, b := range before.bindings {
			problems.Add(b.misfits(unit)...)
		}
		problems.Add(c.uncallable(built.revision, before.live, why)...)
		problems.Add(c.unbillable(built.revision, before.live)...)
	}
	return slices.Concat(built.problems, unit.Show(problems)).Sorted()
}

func (b binding) misfits(unit *compile.Unit) Diagnostics {
	p := unit.Pipeline
	var contextMisfits []gotype.Misfit
	switch {
	case b.context != nil:
		contextMisfits = sendMisfits(b.context, "context", b.known.ContextShape(), p.ContextShape())
	case p.Context == nil && p.Program.ReadsContext() && !b.known.Program.ReadsContext():
		contextMisfits = []gotype.Misfit{{Message: "the checks now use `context`, which the app is not known to send", Help: "have a developer pass it first"}}
	default:
		contextMisfits = constraint.NarrowedContext(b.known.Context, p.Context)
	}
	return slices.Concat(
		place(unit, unit.Spec.Input, sendMisfits(b.in, "input", b.known.InputShape(), p.InputShape()), ""),
		place(unit, unit.Spec.Context, contextMisfits, ""),
		place(unit, unit.Spec.Output, gotype.FitsOutput(b.out, p.OutputShape()), ""),
		place(unit, unit.Spec.Output, gotype.Retyped(b.out, b.known.OutputShape(), p.OutputShape(), "output"), ""),
	)
}

// sendMisfits leaves out the possible misfits that the app already lived with.
func sendMisfits(t reflect.Type, root string, known, edited *schema.Shape) []gotype.Misfit {
	accepted := gotype.FitsInput(t, known, root)
	return slices.DeleteFunc(append(gotype.FitsInput(t, edited, root), gotype.Retyped(t, known, edited, root)...), func(m gotype.Misfit) bool {
		return m.Possible && slices.ContainsFunc(accepted, func(a gotype.Misfit) bool { return a.Message == m.Message })
	})
}

// uncallable says why this program could not call a revision's models. To have
// set up none, or no key for a built-in provider, is no fault by itself: checks,
// tests and `verify` need no model. It is one if the live revision can be called.
func (c *Catalog) uncallable(revision, live *Revision, why purpose) Diagnostics {
	err := loop.Of(revision).Ready()
	if err == nil {
		return nil
	}
	written := revision.unit.Spec
	at := written.Span
	if named := slices.Concat(written.Models, written.Escalate.Models, written.Judge.Models); len(named) > 0 {
		at = named[0].Span
	}
	if unpriced, ok := errors.AsType[*loop.UnpricedError](err); ok {
		return Diagnostics{diag.Errorf(cmp.Or(written.LimitSpans["cost_usd"], at), "the cost cannot be limited, because `%s` has no price", unpriced.Model).
			WithHelp("add its price under `prices` in intentd.yaml, which a running service reads at its next start; or limit `tokens` in place of `cost_usd`")}
	}
	problem := diag.Errorf(at, "this program cannot call the model that the intent asks for").WithHelp("%v", err)
	notReady, lacksSomething := errors.AsType[*loop.NotReadyError](err)
	switch spare := lacksSomething && notReady.Spare; {
	case !spare && live != nil && callable(live):
	case errors.Is(err, loop.ErrNoModel), lacksSomething && !c.options.configures(notReady.Provider):
		return nil
	case spare && why == toServe:
		c.options.engine.Logger.Warn("one of an intent's models cannot be called", "intent", revision.Name(), "reason", err)
		fallthrough
	case spare, lacksSomething && why == toCheck:
		problem.Severity = diag.Warning
	}
	return Diagnostics{problem}
}

func callable(revision *Revision) bool {
	err := loop.Of(revision).Ready()
	notReady, lacksSomething := errors.AsType[*loop.NotReadyError](err)
	return err == nil || lacksSomething && notReady.Spare
}

func place(unit *compile.Unit, written *intentfile.Data, misfits []gotype.Misfit, suffix string) (problems Diagnostics) {
	for _, misfit := range misfits {
		problems.Add(diag.Errorf(unit.LocateField(written, misfit.Path), "%s%s", misfit.Message, suffix).WithHelp("%s", misfit.Help))
	}
	return problems
}
