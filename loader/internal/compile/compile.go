// Package compile turns an intent file, and the files that it names, into a
// pipeline. It reports every problem in one run, and keeps quiet about what
// only follows from a problem that it has reported.
package compile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/intentd/intentd/celrules"
	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/loader/internal/parse"
	"github.com/intentd/intentd/loader/internal/testrun"
	"github.com/intentd/intentd/loader/internal/tree"
	"github.com/intentd/intentd/spec"
)

// Settings are what a file is checked against besides other files.
type Settings struct {
	// Dir goes before the path of each file in diagnostics.
	Dir           string
	Engine        engine.Config
	Providers     []string
	AppValidators []string
}

// Unit is an intent as far as it compiled.
type Unit struct {
	Name string
	// Files has the intent's own file, then every other that it names, readable or not.
	Files    []*tree.File
	Revision string
	Problems diag.List
	// Pipeline is nil if there are errors. The rest is complete only if it is set.
	Pipeline *engine.Pipeline
	Spec     *spec.Intent // with includes merged and every rule named
	Schemas  celrules.Schemas
	Tests    []*testrun.Case

	dir      string
	program  *celrules.Program
	examples []engine.Example
	referred map[string]*spec.Data // schema files by path; nil for one that has errors
}

type compiler struct {
	*Unit
	settings *Settings
	cache    *tree.Cache
	// incomplete is set when an included file is lost, and with it names that the intent may use.
	incomplete bool
}

// Intent compiles the intent in own.
func Intent(name string, own *tree.File, cache *tree.Cache, settings *Settings) *Unit {
	return run(name, own, cache, settings, (*compiler).intent)
}

// Part checks a file of shared parts or a schema file, as far as that can be
// done without an intent that uses it.
func Part(own *tree.File, cache *tree.Cache, settings *Settings) diag.List {
	return run("", own, cache, settings, (*compiler).part).Problems
}

// Rivals reports an intent that has several files.
func Rivals(name string, files []*tree.File, settings *Settings) *Unit {
	u := &Unit{Name: name, Files: files, Revision: revisionOf(files), dir: settings.Dir}
	u.Problems = u.Show(diag.List{u.FileErrorf("`%s` and `%s` both define the intent `%s`", path.Base(files[0].Path), path.Base(files[1].Path), name).
		WithHelp("delete or rename one of them")})
	return u
}

func run(name string, own *tree.File, cache *tree.Cache, settings *Settings, steps func(*compiler)) *Unit {
	u := &Unit{Name: name, Files: []*tree.File{own}, dir: settings.Dir, referred: map[string]*spec.Data{}}
	c := &compiler{Unit: u, settings: settings, cache: cache}
	c.guard(steps)
	u.Revision = revisionOf(u.Files)
	u.Problems = u.Show(u.Problems)
	return u
}

func (c *compiler) guard(steps func(*compiler)) {
	defer func() {
		if panicked := recover(); panicked != nil {
			c.Pipeline = nil
			c.report(c.FileErrorf("intentd ran into a fault of its own while loading this file: %v", panicked).
				WithHelp("undo the last edit, and report the fault together with the file"))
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
	c.checkValidators()
	c.checkModels()
	c.checkCeilings()
	c.Schemas = celrules.Schemas{Input: c.schema(intent.Input), Context: c.schema(intent.Context), Output: c.schema(intent.Output)}
	if !c.incomplete {
		c.program, problems = celrules.Compile(intent, c.Schemas)
		c.report(problems...)
	}
	c.checkExamples()
	c.checkFallback()
	c.compileTests()
	if !c.Problems.HasErrors() {
		c.Pipeline = c.newPipeline()
	}
}

func (c *compiler) part() {
	own := c.Files[0]
	if isSchemaFile(own) {
		data, problems := parse.Schema(own.Path, []byte(own.Text))
		if c.report(problems...); !problems.HasErrors() {
			c.schema(data)
		}
		return
	}
	shared, problems := parse.Include(own.Path, []byte(own.Text))
	if c.report(problems...); shared != nil {
		c.Spec = shared
		c.mergeIncludes()
		c.checkNames()
		c.checkValidators()
	}
}

func isSchemaFile(file *tree.File) bool {
	return strings.HasSuffix(strings.TrimSuffix(file.Path, path.Ext(file.Path)), ".schema") || isJSON(file.Path)
}

func isJSON(file string) bool { return strings.EqualFold(path.Ext(file), ".json") }

func (c *compiler) report(problems ...diag.Diagnostic) { c.Problems.Add(problems...) }

func (c *compiler) newPipeline() *engine.Pipeline {
	intent := c.Spec
	p := &engine.Pipeline{
		Name: c.Name, Revision: revisionOf(c.Files), PromptRevision: c.promptRevision(),
		Description: intent.Description, Disabled: intent.Disabled,
		Models: values(intent.Models), Params: intent.Params,
		Input: c.Schemas.Input, Context: c.Schemas.Context, Output: c.Schemas.Output,
		Program: c.program, Validators: intent.Validators, Examples: c.examples,
		JudgeMode: intent.Judge.Mode, JudgeModels: values(intent.Judge.Models), PassUnreadableJudge: intent.Judge.PassUnreadable,
		Limits: intent.Limits, CacheFor: intent.Cache,
	}
	if intent.Fallback != nil {
		p.Fallback = c.arranged(intent.Fallback.Value)
	}
	for _, warning := range c.Problems.Sorted() {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s:%d: %s", warning.File, warning.Line, warning.Message))
	}
	return p
}

func values(texts []spec.Text) (list []string) {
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

// revisionOf disregards what a checkout on another system would change.
func revisionOf(files []*tree.File) string {
	texts := make([]string, len(files))
	for i, file := range files {
		texts[i] = strings.ReplaceAll(strings.TrimPrefix(file.Text, "\uFEFF"), "\r\n", "\n")
	}
	return shortHash(texts)
}

// promptRevision covers the first request of a call and the judge's criteria.
func (c *compiler) promptRevision() string {
	templates := append(values(c.Spec.System), c.Spec.Prompt.Value, c.Spec.History.Value, c.Spec.Judge.Criteria.Value)
	told := slices.Clone(templates)
	for _, let := range slices.Backward(c.Spec.Let) { // a let can use only earlier ones
		if slices.ContainsFunc(templates, func(text string) bool { return mayUse(text, let.Name.Value) }) {
			templates = append(templates, "${"+let.Expr.Value)
			told = append(told, let.Expr.Value)
		}
	}
	output := jsonval.Value{}
	if c.Schemas.Output != nil {
		output = c.Schemas.Output.Document()
	}
	told = append(told, output.String())
	for _, example := range c.examples {
		told = append(told, example.Request.Text, example.Answer.String())
		for _, file := range example.Request.Files {
			told = append(told, file.Base64)
		}
	}
	return shortHash(told)
}

func mayUse(template, name string) bool {
	_, expressions, _ := strings.Cut(template, "${")
	return strings.Contains(expressions, name)
}

func shortHash(parts []string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}
