// Package hidden lets a public type carry a part that our own packages can
// reach and apps cannot. The type embeds a [Part] under an unexported alias:
//
//	type parsed = hidden.Part[jsonval.Value]
//	type Data struct{ parsed }
package hidden

// Part holds the hidden value.
type Part[T any] struct{ value T }

func (p Part[T]) get() T       { return p.value }
func (p *Part[T]) set(value T) { p.value = value }

// Holder is any type that embeds a Part[T].
type Holder[T any] interface{ get() T }

// Get returns the part that holder embeds.
func Get[T any](holder Holder[T]) T { return holder.get() }

// With returns holder with its part set to value.
func With[Holder, T any, Pointer interface {
	*Holder
	set(T)
}](holder Holder, value T) Holder {
	Pointer(&holder).set(value)
	return holder
}
