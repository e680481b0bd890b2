package jsonval

// Builder builds an object in order. Like append, its methods may reuse the receiver.
type Builder []Member

// With adds a member.
func (b Builder) With(name string, value Value) Builder { return append(b, Member{name, value}) }

// Text adds a string, unless it is empty.
func (b Builder) Text(name, text string) Builder {
	if text == "" {
		return b
	}
	return b.With(name, NewString(text))
}

// Nest adds an object.
func (b Builder) Nest(name string, inner Builder) Builder { return b.With(name, inner.Value()) }

// Value returns the finished object.
func (b Builder) Value() Value { return NewObject(b...) }
