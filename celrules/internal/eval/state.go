// Package eval runs checked expressions on cel-go's interpreter.
//
// cel-go supplies the control flow and the plain text and calendar functions.
// This package supplies what must behave differently here: exact numbers,
// dates, JSON values read in place, and functions that stay within a budget.
package eval

import (
	"context"
	"errors"
	"time"

	"github.com/google/cel-go/interpreter"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// The budget of one State.
const (
	maxTime   = 2 * time.Second
	maxMemory = 256 << 20

	stepsPerClockCheck = 256
	bytesPerStep       = 64
	// bytesPerItem is a slot in a growing list or table, and a small value in it.
	bytesPerItem = 64
)

var (
	errTime      = errors.New("the expressions took longer than their time limit of 2 s")
	errMemory    = errors.New("the expressions built more than their memory limit of 256 MiB")
	errFault     = errors.New("it met a fault in intentd itself")
	errCancelled = errors.New("the call was cancelled or ran out of time")
)

// Variable is a name whose value comes from outside the expression.
type Variable int

// The variables.
const (
	Input Variable = iota
	Context
	Output
	Result
	Item
	variableCount
)

// State is the variables, remembered results and budget of a series of
// evaluations. It is for one goroutine.
type State struct {
	ctx       context.Context
	now       time.Time
	frame     interpreter.ExecutionFrame
	variables [variableCount]Value
	index     int // of Item
	numbers   slab[number]
	objects   slab[object]
	arguments []Value // a stack, so that a call allocates nothing

	output   identity
	revision int // counts the outputs seen
	memos    []memo

	containers map[identity]Value
	haystacks  map[haystackKey]*haystack
	patterns   map[string]*pattern

	started time.Time // when the clock last resumed
	elapsed time.Duration
	steps   int
	memory  int
	spent   error
}

// NewState returns a State with a full budget and a stopped clock.
func NewState(ctx context.Context, now time.Time) *State {
	s := &State{ctx: ctx, now: now, arguments: make([]Value, 0, 8)}
	s.frame.Activation = s
	return s
}

// Bind gives a variable a JSON value.
func (s *State) Bind(variable Variable, v jsonval.Value, shape *schema.Shape) {
	if variable == Output {
		id := identify(v)
		if id == s.output && id.data != nil {
			return
		}
		s.output = id
		s.revision++
	}
	s.variables[variable] = s.wrap(v, shape)
}

// BindItem sets `item` and `index` to an element of a list.
func (s *State) BindItem(of Value, index int) {
	s.variables[Item], s.index = of.(*list).at(s, index), index
}

// Resume starts the clock, which should run only while expressions do.
func (s *State) Resume() {
	s.started = time.Now()
	if s.ctx.Err() != nil {
		s.spent = errCancelled
	}
}

// Pause stops the clock.
func (s *State) Pause() { s.elapsed += time.Since(s.started) }

// Err returns why the budget has run out, or nil. Every evaluation fails from then on.
func (s *State) Err() error { return s.spent }

// Keep charges the budget for bytes that the caller keeps. If that spends it, Err says so.
func (s *State) Keep(bytes int) {
	var ignored error
	defer s.catch(&ignored)
	s.build(bytes)
}

// overBudget unwinds an evaluation. An error value would not do, since CEL
// lets `|| true` absorb one.
type overBudget struct{}

func (s *State) stop(cause error) {
	s.spent = cause
	panic(overBudget{})
}

// catch, when deferred, turns the end of the budget into an error.
func (s *State) catch(err *error) {
	switch recover().(type) {
	case nil:
	case overBudget:
		s.arguments, *err = s.arguments[:0], s.spent
	default: // a bug here must cost one check, not the service
		s.arguments, *err = s.arguments[:0], errFault
	}
}

// work accounts for steps of some tens of nanoseconds each.
func (s *State) work(steps int) {
	if s.steps += steps; s.steps >= stepsPerClockCheck {
		s.checkClock()
	}
}

func (s *State) checkClock() {
	s.steps = 0
	if s.ctx.Err() != nil {
		s.stop(errCancelled)
	}
	if s.elapsed+time.Since(s.started) > maxTime {
		s.stop(errTime)
	}
}

// needRoom stops unless that many bytes could still be built.
func (s *State) needRoom(bytes int) {
	if bytes > maxMemory-s.memory {
		s.stop(errMemory)
	}
}

// build accounts for bytes that are about to be allocated.
func (s *State) build(bytes int) {
	s.needRoom(bytes)
	s.memory += bytes
	s.work(1 + bytes/bytesPerStep)
}

// ResolveName implements interpreter.Activation. Variables are resolved when
// an expression is checked, so all there is to ask for is the State itself.
func (s *State) ResolveName(name string) (any, bool) { return s, name == stateName }

// Parent implements interpreter.Activation.
func (s *State) Parent() interpreter.Activation { return nil }

const stateName = "#state"

func stateOf(frame *interpreter.ExecutionFrame) *State {
	if s, ok := frame.Activation.(*State); ok {
		return s
	}
	s, _ := frame.ResolveName(stateName)
	return s.(*State)
}
