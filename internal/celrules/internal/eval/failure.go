package eval

import "github.com/google/cel-go/common/types"

// Origin is what checking knows of a part of an expression: enough to say
// what went wrong there, and who can mend it.
type Origin struct {
	Source string
	Path   string // where the value stands, if it is simply a part of a variable
	// Fact is the path of the part of the input or context that the value is taken from, or "".
	Fact    string
	Answer  bool // it depends on the answer, if only for which fact is taken
	Context bool // it depends on the context
	Typed   bool // a schema or the file settles its kind
	Literal bool // it is written out in the file
}

// Failure is why an expression has no result. Its text quotes the source and
// never a value, since it can reach a model.
type Failure struct {
	text string
	// Culprit is the part that is at fault.
	Culprit *Origin
	// Key is the name that a look-up did not find, or "".
	Key string
	// Absent is set if the culprit has no value.
	Absent bool
	// Undeclared is set if it is a field that is missing, and that no schema says can be.
	Undeclared bool
	// ReadsContext is set if the text can tell something of the context.
	ReadsContext bool
}

func (f *Failure) Error() string { return f.text }

// blaming returns the failure of the part at o, which another may have caused.
func (o *Origin) blaming(culprit *Origin, cause string) *Failure {
	return &Failure{text: "`" + o.Source + "` " + cause, Culprit: culprit, ReadsContext: o.Context}
}

// Missing returns the failure of a part that has no value.
func (o *Origin) Missing() *Failure {
	f := o.blaming(o, "has no value")
	f.Absent = true
	return f
}

func (o *Origin) failure(cause string) Value { return types.WrapErr(o.blaming(o, cause)) }

func failed(v Value) bool {
	_, is := v.(*types.Err)
	return is
}

// misfit is the failure of a value that is not of a wanted kind.
func (o *Origin) misfit(v Value, wanted Kind) Value {
	if missing, ok := v.(*absent); ok {
		return types.WrapErr(missing.failure())
	}
	switch {
	case failed(v):
		return v
	case KindOf(v) == Null:
		return types.WrapErr(o.Missing())
	default:
		return o.failure("is " + KindOf(asWritten(v)).String() + ", not " + wanted.String())
	}
}

// odderOf returns which of two values that do not go together is at fault. If
// neither has a settled kind it is a fact, so that no answer is bent to fit one.
func odderOf(a, b *Origin) *Origin {
	switch {
	case a.Typed && !b.Typed:
		return b
	case b.Typed && !a.Typed, a.Fact != "":
		return a
	case b.Fact != "", b.Answer:
		return b
	default:
		return a
	}
}

// absent is a null that no schema foresaw: a field that none declares, or a
// fact that a look-up did not find. It can be tested for, but not taken for a value.
type absent struct {
	opaque
	origin *Origin
	key    string // of a look-up
	lookUp bool
	unseen bool // it is a field that was not even given as null, and so may be misspelt
}

func isUnseen(v Value) bool {
	missing, ok := v.(*absent)
	return ok && missing.unseen
}

// write ends the evaluation if writing a as nothing could hide a misspelt name, or take a fact out of the answer.
func (a *absent) write(s *State) {
	if a.unseen || a.lookUp && s.Setting {
		panic(a.failure())
	}
}

func (a *absent) failure() *Failure {
	f := a.origin.Missing()
	f.Key, f.Undeclared = a.key, !a.lookUp
	return f
}

// problemValue is what an implementation returns instead of a result. Its
// cause completes a sentence that starts with the source of the call.
type problemValue struct {
	opaque
	cause   string
	culprit int // the position of the argument at fault, from 1; 0 for the call as a whole
}

func problem(cause string) Value { return problemValue{cause: cause} }

// problemWith is a problem that the argument at that index causes.
func problemWith(index int, cause string) Value {
	return problemValue{cause: cause, culprit: index + 1}
}
