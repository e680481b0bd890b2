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
func Parse(text string) (Value, error) {
	p := parsers.Get().(*parser)
	defer p.release()
	p.text = text
	// The decoder reads a bytes.Buffer in place and never writes to it.
	p.source = *bytes.NewBuffer(unsafe.Slice(unsafe.StringData(text), len(text)))
	p.decoder.Reset(&p.source)

	v, err := p.value(0)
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
// finished container is allocated once and at its exact size.
type parser struct {
	text    string
	source  bytes.Buffer
	decoder jsontext.Decoder
	items   []Value
	members []Member
}

func (p *parser) release() {
	const maxPooled = 1 << 14
	if cap(p.items) > maxPooled || cap(p.members) > maxPooled {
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
	first := len(p.items)
	for p.decoder.PeekKind() != ']' {
		item, err := p.value(depth)
		if err != nil {
			return Value{}, err
		}
		p.items = append(p.items, item)
	}
	_, err := p.decoder.ReadToken()
	return NewArray(pop(&p.items, first)...), err
}

func (p *parser) object(depth int) (Value, error) {
	first := len(p.members)
	for p.decoder.PeekKind() != '}' {
		name, err := p.string()
		if err != nil {
			return Value{}, err
		}
		value, err := p.value(depth)
		if err != nil {
			return Value{}, err
		}
		p.members = append(p.members, Member{name, value})
	}
	_, err := p.decoder.ReadToken()
	return NewObject(pop(&p.members, first)...), err
}

func pop[T any](stack *[]T, first int) []T {
	top := (*stack)[first:]
	popped := make([]T, len(top))
	copy(popped, top)
	clear(top)
	*stack = (*stack)[:first]
	return popped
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
