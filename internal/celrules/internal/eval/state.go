// Package eval runs checked expressions on cel-go's interpreter.
//
// cel-go supplies the control flow and the plain text and calendar functions.
// This package supplies what must behave differently here: exact numbers,
// dates, JSON values read in place, and functions that stay within a budget.
package eval

import (
	"context"
	"errors"
	"sync"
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

	// Room for what a small answer needs, so that it takes one allocation.
	firstArguments [4]Value
	firstObjects   [3]object

	output   identity
	revision int // counts the outputs seen
	memos    []memo

	reading    reading
	cache      *cache
	firstLarge struct { // spares an answer with one long list the cache
		key   containerKey
		value Value
	}

	started time.Time // when the clock last resumed; zero until it is first read
	elapsed time.Duration
	steps   int
	memory  int
	spent   error
}

// cache is what is remembered of large values. Most attempts need none.
type cache struct {
	containers map[containerKey]Value
	positions  map[identity]map[identity]int
	patterns   map[string]*pattern
}

func (s *State) caches() *cache {
	if s.cache == nil {
		s.cache = &cache{
			map[containerKey]Value{}, map[identity]map[identity]int{}, map[string]*pattern{},
		}
	}
	return s.cache
}

// NewState returns a State with a full budget and a stopped clock.
func NewState(ctx context.Context, now time.Time) *State { return new(State).start(ctx, now) }

var spareStates = sync.Pool{New: func() any { return new(State) }}

// BorrowState is NewState for a caller that will call Release.
func BorrowState(ctx context.Context, now time.Time) *State {
	return spareStates.Get().(*State).start(ctx, now)
}

// Release ends the use of s and of its values, so that their memory can serve again.
func (s *State) Release() {
	*s = State{}
	spareStates.Put(s)
}

func (s *State) start(ctx context.Context, now time.Time) *State {
	s.ctx, s.now, s.frame.Activation = ctx, now, s
	s.arguments, s.objects.free = s.firstArguments[:0], s.firstObjects[:]
	return s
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
	s.variables[variable] = s.wrap(v, shape)
}

// BindItem sets `item` and `index` to an element of a list.
func (s *State) BindItem(of Value, index int) {
	s.variables[Item], s.index = of.(*list).at(s, index), index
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

// Resume starts the clock, which should run only while expressions do. It is
// first read after some microseconds of work, which most attempts never reach.
func (s *State) Resume() {
	s.started = time.Time{}
	if s.ctx.Err() != nil {
		s.spent = errCancelled
	}
}

// Pause stops the clock.
func (s *State) Pause() {
	if !s.started.IsZero() {
		s.elapsed += time.Since(s.started)
	}
}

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
	if s.started.IsZero() {
		s.started = time.Now()
	} else if s.elapsed+time.Since(s.started) > maxTime {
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
