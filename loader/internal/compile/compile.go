// Package compile turns an intent file, and the files that it names, into a
// pipeline. It reports every problem in one run, and keeps quiet about what
// only follows from a problem that it has reported.
package compile

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/testrun"
	"github.com/intentd/intentd/loader/internal/tree"
)

// Settings are what a file is checked against besides other files.
type Settings struct {
	// Dir goes before the path of each file in diagnostics.
	Dir           string
	Engine        loop.Config
	Providers     []string
	AppValidators []string
	Probe         *celrules.Probe // or nil
}

// Unit is an intent as far as it compiled.
type Unit struct {
	Name string
	// Files has the intent's own file, then every other that it names, readable or not.
	Files []*tree.File
	// Tables are the files of rows, its own and its steps'. They are not among Files, and no part of Revision.
	Tables   []*tree.File
	Revision string
	Problems diag.List
	// Pipeline is nil if there are errors. The rest is complete only if it is set.
	Pipeline *loop.Pipeline
	Spec     *intentfile.Intent // with includes merged and every rule named
	Schemas  celrules.Schemas
	Tests    []*testrun.Case
	Steps    []*Unit // the intent of each step

	dir      string
	runs     map[string]*Unit
	contract func() string
	asked    *schema.Schema // the output, less the fields with `from`
	program  *celrules.Program
	examples []loop.Example
	referred map[string]*intentfile.Data // schema files by path; nil for one that has errors
}

type compiler struct {
	*Unit
	settings     *Settings
	cache        *tree.Cache
	lineage      lineage
	tableSources []tableSource
	blank        jsonval.Value
	// incomplete is set when an included file is lost, and with it names that the intent may use.
	incomplete bool
}

// Intent compiles the intent in own.
func Intent(name string, own *tree.File, cache *tree.Cache, settings *Settings) *Unit {
	return compile(name, own, cache, settings, lineage{}, (*compiler).intent)
}

// Rivals reports an intent that has several files.
func Rivals(name string, files []*tree.File, settings *Settings) *Unit {
	u := &Unit{Name: name, Files: files, Revision: revisionOf(files), dir: settings.Dir}
	u.Problems = u.Show(diag.List{u.FileErrorf("`%s` and `%s` both define the intent `%s`", path.Base(files[0].Path), path.Base(files[1].Path), name).
		WithHelp("delete or rename one of them")})
	return u
}

func compile(name string, own *tree.File, cache *tree.Cache, settings *Settings, from lineage, steps func(*compiler)) *Unit {
	u := &Unit{Name: name, Files: []*tree.File{own}, dir: settings.Dir, referred: map[string]*intentfile.Data{}}
	c := &compiler{Unit: u, settings: settings, cache: cache, lineage: from}
	c.guard(steps)
	u.Revision, u.contract = revisionOf(u.Files), sync.OnceValue(u.describeContract)
	u.Problems = u.Show(u.Problems)
	return u
}

func (c *compiler) guard(steps func(*compiler)) {
	defer func() {
		if panicked := recover(); panicked != nil {
			c.Pipeline = nil
			c.report(c.Panicked(panicked))
		}
	}()
	if fault := c.Files[0].Fault; fault != "" {
		c.report(c.FileErrorf("the file %s", fault))
		return
	}
	steps(c)
}

func (c *compiler) intent() {
	own := c.Files[0]
	intent, problems := parse.Intent(own.Path, []byte(own.Text))
	if c.report(problems...); intent == nil {
		return
	}
	c.Spec = intent
	c.mergeIncludes()
	c.checkNames()
	steps := c.compileSteps()
	c.checkValidators()
	c.checkModels()
	c.checkCeilings()
	c.checkJudge()
	c.checkRetries()
	c.checkStream()
	c.Schemas = celrules.Schemas{Input: c.schema(intent.Input), Context: c.schema(intent.Context), Steps: steps, Probe: c.settings.Probe}
	c.refuseChoices(intent.Input, c.Schemas.Input)
	c.refuseChoices(intent.Context, c.Schemas.Context)
	c.loadTables()
	c.compileOutput()
	c.blank = c.blankAnswer()
	c.checkTakesAnything(intent.Input, c.Schemas.Input)
	c.checkTakesAnything(intent.Context, c.Schemas.Context)
	c.checkTakesAnything(intent.Output, c.Schemas.Output)
	if !c.incomplete {
		c.program, problems = celrules.Compile(intent, c.Schemas)
		c.report(problems...)
	}
	if !c.Problems.HasErrors() {
		c.warnOfRepeats()
	}
	c.checkExamples()
	c.checkFallback()
	c.compileTests()
	if !c.Problems.HasErrors() {
		c.Pipeline = c.newPipeline()
	}
}

func isJSON(file string) bool { return strings.EqualFold(path.Ext(file), ".json") }

func (c *compiler) report(problems ...diag.Diagnostic) { c.Problems.Add(problems...) }

func (c *compiler) newPipeline() *loop.Pipeline {
	intent := c.Spec
	p := &loop.Pipeline{Definition: loop.Definition{
		Name: c.Name, Revision: revisionOf(c.Files), PromptRevision: c.promptRevision(), TablesRevision: VersionOf(c.Tables),
		Description: intent.Description, Disabled: intent.Disabled,
		Models: values(intent.Models), Params: intent.Params,
		EscalateModels: values(intent.Escalate.Models), EscalateFrom: intent.Escalate.FromAttempt, RepairWhole: intent.RepairWhole,
		Input: c.Schemas.Input, Context: c.Schemas.Context, Output: c.Schemas.Output, Asked: c.asked,
		Steps: c.loopSteps(), Blank: c.blank,
		Program: c.program, Validators: intent.Validators, Examples: c.examples,
		JudgeMode: intent.Judge.Mode, JudgeModels: values(intent.Judge.Models), PassUnreadableJudge: intent.Judge.PassUnreadable,
		Limits: intent.Limits, CacheFor: intent.Cache, Stream: intent.Stream,
	}}
	if intent.Fallback != nil {
		p.Fallback = c.arranged(intent.Fallback.Value)
	}
	for _, warning := range c.Problems.Sorted() {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s:%d: %s", warning.File, warning.Line, warning.Message))
	}
	return p
}

func values(texts []intentfile.Text) (list []string) {
	for _, text := range texts {
		list = append(list, text.Value)
	}
	return list
}

// Checks returns the names of the rules and validators, in the order in which they run.
func (u *Unit) Checks() (names []string) {
	for _, rule := range u.Spec.Rules {
		names = append(names, rule.Name.Value)
	}
	first := len(names)
	for _, validator := range u.Spec.Validators {
		if !slices.Contains(names[first:], validator.Name.Value) {
			names = append(names, validator.Name.Value)
		}
	}
	return names
}

// FileErrorf returns an error of the intent's file as a whole.
func (u *Unit) FileErrorf(format string, args ...any) diag.Diagnostic {
	d := diag.Errorf(diag.Span{}, format, args...)
	d.File = u.Files[0].Path
	return d
}

// Panicked returns the error for a panic while loading the intent.
func (u *Unit) Panicked(panicked any) diag.Diagnostic {
	return u.FileErrorf("intentd ran into a fault of its own while loading this file: %v", panicked).
		WithHelp("undo the last edit, and report the fault together with the file")
}

// Show makes diagnostics fit for people: sorted, with paths that they can
// open, and with the intent's name on those that point into another file.
func (u *Unit) Show(problems diag.List) diag.List {
	shown := make(diag.List, len(problems))
	for i, d := range problems {
		shown[i] = u.ShowOne(d)
	}
	return shown.Sorted()
}

// ShowOne is Show for one diagnostic.
func (u *Unit) ShowOne(d diag.Diagnostic) diag.Diagnostic {
	if own := u.Files[0].Path; d.File == "" {
		d.File = own
	} else if d.File != own {
		d.Intent = u.Name
	}
	if u.dir != "" {
		d.File = filepath.Join(u.dir, filepath.FromSlash(d.File))
	}
	return d
}
