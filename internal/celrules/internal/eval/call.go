package eval

import (
	"slices"

	"github.com/google/cel-go/common/types"
)

// Site is a place where a function is called.
type Site struct {
	Origin
	Args []*Origin
	// Open is set if only the values can show whether the arguments are of a kind.
	Open bool
	// Unions are the kinds of the arguments, or of their items, that are declared to take several.
	Unions Kind
	// Part is the part of a date that one of the arguments is, or nil.
	Part *DatePart
}

func (f *Function) call(site *Site) Op {
	return func(s *State, frame *frame, args operands) Value {
		base := len(s.arguments)
		for _, arg := range args {
			v := s.run(frame, arg)
			if failed(v) {
				s.arguments = s.arguments[:base]
				return v
			}
			s.arguments = append(s.arguments, v)
		}
		values := s.arguments[base:]
		s.arguments = s.arguments[:base] // no implementation evaluates anything, so values stays intact
		s.work(2)
		return f.dispatch(s, site, values)
	}
}

func (f *Function) dispatch(s *State, site *Site, values []Value) Value {
	var buffer [4]Kind
	kinds := buffer[:0]
	for _, v := range values {
		kinds = append(kinds, KindOf(v))
	}
	for i := range f.Overloads {
		overload := &f.Overloads[i]
		if overload.Fits(kinds) != len(kinds) {
			continue
		}
		if s.metSpelled {
			for i, param := range overload.Params {
				values[i] = readAs(values[i], param)
			}
		}
		result := overload.run(s, values)
		if p, refused := result.(problemValue); refused {
			culprit := &site.Origin
			if p.culprit > 0 {
				culprit = site.Args[p.culprit-1]
			}
			return types.WrapErr(site.blaming(culprit, p.cause))
		}
		if f.vet != nil {
			if doubt := f.vet(s, site, values, result); doubt != nil {
				return types.WrapErr(doubt)
			}
		}
		return result
	}
	i, wanted := f.Misfit(kinds)
	if i == 0 || kinds[i] == Null {
		return site.Args[i].misfit(values[i], wanted)
	}
	cause := "cannot be worked out from " + KindOf(asWritten(values[0])).String() + " and " + KindOf(asWritten(values[i])).String()
	culprit := odderOf(site.Args[0], site.Args[i])
	if wanted := f.Wants(slices.Index(site.Args, culprit), kinds); wanted != 0 {
		cause += ": `" + culprit.Source + "` must be " + wanted.String()
		if wanted == Number {
			cause += ", such as 1250.5, with no quotes"
		}
	}
	return types.WrapErr(site.blaming(culprit, cause))
}

// Wants returns what the argument at a position can be, given the others.
func (f *Function) Wants(position int, args []Kind) (wanted Kind) {
	args = slices.Clone(args)
	args[position] = Any
	for _, overload := range f.Overloads {
		if overload.Fits(args) == len(args) {
			wanted |= overload.Params[position]
		}
	}
	return wanted
}

// Fits counts the leading arguments that the overload takes. It is -1 if
// their number is wrong.
func (o *Overload) Fits(args []Kind) int {
	if len(o.Params) != len(args) {
		return -1
	}
	for i, kind := range args {
		if kind&o.Params[i] == 0 {
			return i
		}
	}
	return len(args)
}

// Misfit returns the argument at which the closest overloads part from a
// call, and what they want there. It is -1 if none takes that many arguments.
func (f *Function) Misfit(args []Kind) (culprit int, wanted Kind) {
	culprit = -1
	for _, overload := range f.Overloads {
		fits := overload.Fits(args)
		if fits > culprit {
			culprit, wanted = fits, 0
		}
		if fits == culprit && fits >= 0 && fits < len(args) {
			wanted |= overload.Params[fits]
		}
	}
	return culprit, wanted
}
