// Package eval runs checked expressions on cel-go's interpreter.
//
// cel-go supplies the control flow and the plain text and calendar functions.
// This package supplies what must behave differently here: exact numbers,
// dates, JSON values read in place, and functions that stay within a budget.
package eval

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/cel-go/interpreter"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// The budget of one State. Work is counted, not timed, so that a verdict is
// the same on any machine and under any load. A step is about 20 ns.
const (
	maxSteps  = 250_000_000
	maxMemory = 256 << 20

	stepsPerCancelCheck = 1024
	bytesPerStep        = 64
	// scanBytesPerStep is for text that the processor compares many bytes at a time.
	scanBytesPerStep = 512
	// runeBytesPerStep is for text that is gone through one character at a time.
	runeBytesPerStep = 8
	// bytesPerItem is a slot in a growing list or table, and a small value in it.
	bytesPerItem = 64
)

// ErrBudget is wrapped by the errors for a budget that is spent.
var ErrBudget = errors.New("the expressions went over their limit")

var (
	errSteps     = fmt.Errorf("%w of 250 million steps", ErrBudget)
	errMemory    = fmt.Errorf("%w of 256 MiB of built values", ErrBudget)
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
	Steps
	Item
	tables
	variableCount
)

// State is the variables, remembered results and budget of a series of
// evaluations. It is for one goroutine.
type State struct {
	// Setting is true while a value for the answer is worked out.
	Setting bool
	// Tables is nil if the intent has none.
	Tables *Tables

	ctx       context.Context
	now       time.Time
	frame     interpreter.ExecutionFrame
	variables [variableCount]Value
	index     int     // of Item
	item      object  // Item, if it is a small object, so that a rule on each of thousands allocates none
	arguments []Value // a stack, so that a call allocates nothing

	output     identity
	revision   int // counts the outputs seen
	memos      []memo
	metSpelled bool

	reading reading
	cache   *cache

	steps, nextCheck int
	memory           int
	spent            error
}

// cache is what is remembered of large values. Most attempts need none.
type cache struct {
	containers map[containerKey]Value
	positions  map[identity]map[identity]int
	patterns   map[string]*pattern
	zones      map[string]*time.Location
}

func (s *State) caches() *cache {
	if s.cache == nil {
		s.cache = &cache{
			map[containerKey]Value{}, map[identity]map[identity]int{}, map[string]*pattern{}, map[string]*time.Location{},
		}
	}
	return s.cache
}

// NewState returns a State with a full budget.
func NewState(ctx context.Context, now time.Time) *State {
	s := spareStates.Get().(*State)
	s.ctx, s.now, s.frame.Activation = ctx, now, s
	return s
}

var spareStates = sync.Pool{New: func() any { return new(State) }}

// Release lets s serve another caller. What it has returned as JSON or text stays valid. Calling it is optional.
func (s *State) Release() {
	clear(s.arguments[:cap(s.arguments)])
	*s = State{arguments: s.arguments[:0]}
	spareStates.Put(s)
}

// Bind gives a variable a JSON value.
func (s *State) Bind(variable Variable, v jsonval.Value, shape *schema.Shape) {
	if variable == Output {
		id := identify(v)
		if id == s.output && id.size > 0 {
			return
		}
		s.output = id
		s.revision++
	}
	defer s.catch(new(error)) // the next evaluation tells of it
	s.variables[variable] = s.wrap(v, shape)
}

// BindItem sets `item` and `index` to an element of a list.
func (s *State) BindItem(of Value, index int) {
	defer s.catch(new(error))
	items := of.(*list)
	if s.index = index; items.json == nil || items.json[index].Kind() != jsonval.Object || len(items.json[index].Members()) > smallContainer {
		s.variables[Item] = items.at(s, index)
		return
	}
	s.item = object{json: items.json[index].Members(), shape: items.shape}
	s.variables[Item] = &s.item
}

// BindElement sets `item` and `index` to an element of a JSON array.
func (s *State) BindElement(element jsonval.Value, shape *schema.Shape, index int) {
	s.Bind(Item, element, shape)
	s.index = index
}

// ItemIn returns the position of `item` in an array, if it is one of the very
// objects there, as those that `filter` or `sortBy` give are.
func (s *State) ItemIn(array jsonval.Value) (position int, found bool) {
	item, ok := s.variables[Item].(*object)
	if !ok || len(item.json) == 0 {
		return 0, false
	}
	known, id := s.caches(), identify(array)
	if known.positions[id] == nil {
		known.positions[id] = map[identity]int{}
		for i, element := range array.Items() {
			if _, repeated := known.positions[id][identify(element)]; !repeated {
				known.positions[id][identify(element)] = i
			}
		}
	}
	position, found = known.positions[id][identify(jsonval.NewObject(item.json...))]
	return position, found
}

// Err returns why the budget has run out, or nil. Every evaluation fails from then on.
func (s *State) Err() error { return s.spent }

// Keep charges the budget for bytes that the caller keeps. If that spends it, Err says so.
func (s *State) Keep(bytes int) {
	defer s.catch(new(error))
	s.build(bytes)
}

// overBudget unwinds an evaluation. An error value would not do, since CEL
// lets `|| true` absorb one.
type overBudget struct{}

func (s *State) stop(cause error) {
	s.spent = cause
	panic(overBudget{})
}

// catch, when deferred, turns the end of the budget, or a Failure that was thrown, into an error.
func (s *State) catch(err *error) {
	switch thrown := recover().(type) {
	case nil:
	case *Failure:
		s.arguments, *err = s.arguments[:0], thrown
	case overBudget:
		s.arguments, *err = s.arguments[:0], s.spent
	default: // a bug here must cost one check, not the service
		s.arguments, *err = s.arguments[:0], errFault
	}
}

// work accounts for steps that are about to be taken.
func (s *State) work(steps int) {
	if s.steps += steps; s.steps >= s.nextCheck {
		s.checkBudget()
	}
}

func (s *State) checkBudget() {
	if s.steps > maxSteps {
		s.stop(errSteps)
	}
	if s.ctx.Err() != nil {
		s.stop(errCancelled)
	}
	s.nextCheck = min(s.steps+stepsPerCancelCheck, maxSteps+1)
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
