package loop

import (
	"cmp"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Pipeline is one revision of an intent, compiled. The loader builds it;
// after that it never changes, so any number of calls and engines share it.
type Pipeline struct {
	Definition

	formats sync.Map // provider.Dialect to *format
	misfits sync.Map // reflect.Type to []gotype.Misfit

	byChoices offerings
	// A pipeline from byChoices has its choices as JSON, together and one by one, and the output's shape without them.
	choices    string
	lists      []string
	plainShape *schema.Shape
	repeated   atomic.Bool // more than one call has brought them
}

// Definition is what a [Pipeline] is made from.
type Definition struct {
	Name        string
	Revision    string
	Description string
	// PromptRevision changes only with what a model is told.
	PromptRevision string
	TablesRevision string // "" if there are no tables
	// Unavailable is why the intent cannot run, such as its file's
	// diagnostics. If it is set, only Name need be.
	Unavailable error
	Disabled    bool

	Models []string
	Params spec.Params
	// EscalateModels go before Models from the attempt EscalateFrom on.
	EscalateModels []string
	EscalateFrom   int
	RepairWhole    bool // no edits are asked for or taken
	Stream         bool // callers may watch drafts
	// A nil Input or Context takes any value; a nil Output is text.
	Input, Context, Output *schema.Schema
	Asked                  *schema.Schema // Output less its fields with `from`; nil stands for Output
	Program                *celrules.Program
	Validators             []intentfile.Validator
	Examples               []Example

	// Steps are run in place of asking a model, and their answers fill in Blank.
	Steps []Step
	Blank jsonval.Value
	// StandIns are a test's answers for the steps, which then make no call.
	StandIns jsonval.Value

	JudgeMode           spec.JudgeMode
	JudgeModels         []string
	PassUnreadableJudge bool

	Limits   spec.Limits
	CacheFor time.Duration
	Fallback jsonval.Value // null if there is none
	Warnings []string      // from loading; every result repeats them
}

// Example is a rendered request and its right answer.
type Example struct {
	Request provider.Message
	Answer  jsonval.Value
}

// Variant returns a copy of p that may be changed. It is switched on, since an
// intent that is switched off must still be able to pass its tests.
func (p *Pipeline) Variant() *Pipeline {
	variant := &Pipeline{Definition: p.Definition}
	variant.Disabled = false
	return variant
}

// IsText reports whether the answer is the text of the reply, and not JSON.
func (p *Pipeline) IsText() bool { return p.Output == nil || p.Output.IsText() }

// asked returns the schema of what a model writes.
func (p *Pipeline) asked() *schema.Schema { return cmp.Or(p.Asked, p.Output) }

func (p *Pipeline) validatorNames() (names []string) {
	for _, validator := range p.Validators {
		names = append(names, validator.Name.Value)
	}
	return names
}

var textShape = &schema.Shape{Types: schema.String}

// OutputShape returns what every passed answer looks like.
func (p *Pipeline) OutputShape() *schema.Shape {
	if p.Output == nil {
		return textShape
	}
	return cmp.Or(p.plainShape, p.Output.Shape())
}

// InputShape returns what every accepted input looks like.
func (p *Pipeline) InputShape() *schema.Shape { return shapeOf(p.Input) }

// ContextShape returns what every accepted context looks like.
func (p *Pipeline) ContextShape() *schema.Shape { return shapeOf(p.Context) }

func shapeOf(s *schema.Schema) *schema.Shape {
	if s == nil {
		return schema.Anything
	}
	return s.Shape()
}

func (p *Pipeline) misfitsOf(t reflect.Type) []gotype.Misfit {
	return remember(&p.misfits, t, func() []gotype.Misfit { return gotype.FitsOutput(t, p.OutputShape()) })
}

// remember returns m's value for key, computing it if this is the first time.
func remember[K comparable, V any](m *sync.Map, key K, compute func() V) V {
	value, known := m.Load(key)
	if !known {
		value, _ = m.LoadOrStore(key, compute())
	}
	return value.(V)
}
