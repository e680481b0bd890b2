package celrules

import (
	"context"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

// recordBytes is about what a finding or a change costs to keep, text aside.
const recordBytes = 512

// Finding is a rule that an answer failed, or an adjustment that could not be made.
type Finding struct {
	Check   string // the rule's name, or "adjust"
	Path    string // a JSON Pointer into the answer, where one is evident
	Message string
	OnFail  spec.OnFail
	// Blocked says why the model cannot repair this, if it cannot. Message is then for the app.
	Blocked Obstacle
}

// Obstacle is what keeps a check from being made through no fault of the answer's.
type Obstacle int

// The obstacles.
const (
	NoObstacle  Obstacle = iota
	MissingFact          // which only the app can give
	SpentBudget
)

// Attempt checks one answer under one budget of work and memory. Once that is
// spent, or the context is done, every remaining rule fails. It is for one goroutine.
type Attempt struct {
	program *Program
	context jsonval.Value
	state   *eval.State // nil if the program has nothing to run
}

// Begin starts an attempt.
func (p *Program) Begin(ctx context.Context, vars Vars) *Attempt {
	a := &Attempt{program: p, context: vars.Context}
	if len(p.rules)+len(p.adjustments)+len(p.derivations) > 0 {
		a.state = p.state(ctx, vars)
	}
	return a
}

// Warnings tells of values that the checks so far found in text which can be read another way too.
func (a *Attempt) Warnings() []string {
	if a.state == nil {
		return nil
	}
	return a.state.Warnings()
}

// End lets the attempt's memory serve another. What it has returned stays valid. Calling it is optional.
func (a *Attempt) End() {
	if a.state != nil {
		a.state.Release()
	}
}
