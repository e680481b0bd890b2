package jsonval

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 200

// The causes of a [SyntaxError], worded to follow "the text is not usable JSON:".
var (
	ErrMalformed     = errors.New("it breaks JSON syntax")
	ErrUnfinished    = errors.New("it ends before the value is complete")
	ErrTrailing      = errors.New("more text follows the value")
	ErrDuplicateName = errors.New("the same field name appears twice in one object")
	ErrTooDeep       = fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)
	ErrNumberRange   = fmt.Errorf("a number is past the limit of %d digits or an exponent of %[1]d", maxMagnitude)
)

// SyntaxError says why and where text is not usable JSON.
type SyntaxError struct {
	Cause   error  // one of the Err variables
	Offset  int    // in bytes
	Pointer string // JSON Pointer of the value being read
}

func (e *SyntaxError) Error() string { return e.Cause.Error() }
func (e *SyntaxError) Unwrap() error { return e.Cause }

// Parse reads exactly one JSON value. It refuses what has no single meaning
// (repeated names, invalid UTF-8) and what is past the limits on depth and
// numbers. The result shares memory with text. An error is a *SyntaxError.
func Parse(text string) (Value, error) { return parse(text, 0) }

// ParseWrapper is [Parse] for an object that only carries values, so that its
// own braces do not count against their limit on depth.
func ParseWrapper(text string) (Value, error) { return parse(text, -1) }

func parse(text string, depth int) (Value, error) {
	p := newParser(text)
	defer p.release()
	v, err := p.value(depth)
	if err != nil {
		return Value{}, p.explain(err)
	}
	if rest := strings.TrimLeft(text[p.decoder.InputOffset():], " \t\r\n"); rest != "" {
		return Value{}, &SyntaxError{Cause: ErrTrailing, Offset: len(text) - len(rest)}
	}
	return v, nil
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// parser collects the children of open containers on two stacks, so that each
// finished container is allocated once and at its exact size. A large one
// leaves the stack, whose growth would cost several times that size.
type parser struct {
	text    string
	source  bytes.Buffer
	decoder jsontext.Decoder
	items   []Value
	members []Member
	counts  map[int]int // of the large containers' children, by offset; nil until one is met
}

// manyChildren is the count past which a container is large.
const manyChildren = 1 << 12

func newParser(text string, options ...jsontext.Options) *parser {
	p := parsers.Get().(*parser)
	p.text = text
	// The decoder reads a bytes.Buffer in place and never writes to it.
	p.source = *bytes.NewBuffer(unsafe.Slice(unsafe.StringData(text), len(text)))
	p.decoder.Reset(&p.source, options...)
	return p
}

func (p *parser) release() {
	const maxPooled = 1 << 14
	if cap(p.items) > maxPooled || cap(p.members) > maxPooled || p.counts != nil {
		return
	}
	clear(p.items)
	clear(p.members)
	p.text, p.source, p.items, p.members = "", bytes.Buffer{}, p.items[:0], p.members[:0]
	p.decoder.Reset(&p.source)
	parsers.Put(p)
}

func (p *parser) value(depth int) (Value, error) {
	switch kind := p.decoder.PeekKind(); kind {
	case '{', '[':
		if depth == MaxDepth {
			return Value{}, ErrTooDeep
		}
		if _, err := p.decoder.ReadToken(); err != nil {
			return Value{}, err
		}
		if kind == '{' {
			return p.object(depth + 1)
		}
		return p.array(depth + 1)
	case '"':
		s, err := p.string()
		return NewString(s), err
	case '0':
		literal, err := p.literal()
		if err == nil && !numberInBounds(literal) {
			err = ErrNumberRange
		}
		return NewNumber(literal), err
	case 't', 'f':
		_, err := p.literal()
		return NewBool(kind == 't'), err
	default: // null, or an error that reading will report
		_, err := p.literal()
		return Value{}, err
	}
}

func (p *parser) array(depth int) (Value, error) {
	items := children[Value]{stack: &p.items, first: len(p.items), inside: int(p.decoder.InputOffset())}
	for p.decoder.PeekKind() != ']' {
		item, err := p.value(depth)
		if err != nil {
			return Value{}, err
		}
		items.add(p, item)
	}
	_, err := p.decoder.ReadToken()
	return NewArray(items.all()...), err
}

func (p *parser) object(depth int) (Value, error) {
	members := children[Member]{stack: &p.members, first: len(p.members), inside: int(p.decoder.InputOffset())}
	for p.decoder.PeekKind() != '}' {
		name, err := p.string()
		if err != nil {
			return Value{}, err
		}
		value, err := p.value(depth)
		if err != nil {
			return Value{}, err
		}
		members.add(p, Member{name, value})
	}
	_, err := p.decoder.ReadToken()
	return NewObject(members.all()...), err
}

// children are those of one open container.
type children[T any] struct {
	stack         *[]T
	first, inside int // where they start on the stack, and in the text
	own           []T // once they have left the stack
}

func (c *children[T]) add(p *parser, child T) {
	switch {
	case c.own != nil:
		c.own = append(c.own, child)
	case len(*c.stack)-c.first < manyChildren:
		*c.stack = append(*c.stack, child)
	default:
		c.own = append(c.pop(p.count(c.inside)), child)
	}
}

func (c *children[T]) all() []T {
	if c.own != nil {
		return c.own
	}
	return c.pop(0)
}

func (c *children[T]) pop(room int) []T {
	top := (*c.stack)[c.first:]
	popped := make([]T, len(top), max(len(top), room))
	copy(popped, top)
	clear(top)
	*c.stack = (*c.stack)[:c.first]
	return popped
}

// count returns how many children a large container has. One pass counts them for all.
func (p *parser) count(inside int) int {
	if p.counts == nil {
		p.counts = map[int]int{}
		skim(p.text, func(inside, children int) { p.counts[inside] = children })
	}
	return p.counts[inside]
}

// literal returns the next scalar as it stands in the text, without a copy.
func (p *parser) literal() (string, error) {
	raw, err := p.decoder.ReadValue()
	end := int(p.decoder.InputOffset())
	return p.text[end-len(raw) : end], err
}

func (p *parser) string() (string, error) {
	quoted, err := p.literal()
	if err != nil {
		return "", err
	}
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	unquoted, err := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return unsafe.String(unsafe.SliceData(unquoted), len(unquoted)), err
}

func (p *parser) explain(err error) *SyntaxError {
	e := &SyntaxError{Cause: ErrMalformed, Offset: int(p.decoder.InputOffset()), Pointer: string(p.decoder.StackPointer())}
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		e.Offset, e.Pointer = int(syntactic.ByteOffset), string(syntactic.JSONPointer)
	}
	switch {
	case errors.Is(err, ErrTooDeep), errors.Is(err, ErrNumberRange):
		e.Cause = err
	case errors.Is(err, jsontext.ErrDuplicateName):
		e.Cause = ErrDuplicateName
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		e.Cause = ErrUnfinished
	}
	return e
}
