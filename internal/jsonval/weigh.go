package jsonval

import (
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Weight is what a value's text amounts to.
type Weight struct {
	Size   int   // in bytes, without spacing and quotes, and with each escape as one
	Values int   // the items and members within it, at every depth
	Memory int64 // what parsing it takes, beside the text
}

// Weigh tells what the value in text would cost, without building it. With
// names, it weighs the member that they lead to, and none weighs nothing.
// The text need not be valid: it weighs no less than [Parse] would get through.
func Weigh(text string, names ...string) Weight {
	if len(names) > 0 {
		text = from(text, names)
	}
	return skim(text, func(int, int) {})
}

// from returns text from the start of the member that names lead to.
func from(text string, names []string) string {
	p := newParser(text, jsontext.AllowDuplicateNames(true)) // to find those would take memory
	defer p.release()
	for _, wanted := range names {
		if token, err := p.decoder.ReadToken(); err != nil || token.Kind() != '{' {
			return ""
		}
		for name, err := p.string(); name != wanted; name, err = p.string() {
			if err != nil || p.decoder.SkipValue() != nil {
				return ""
			}
		}
	}
	return text[p.decoder.InputOffset():]
}

// container is an array or object that skim is inside.
type container struct {
	inside, children int // inside is the offset after its bracket
	isObject         bool
}

func (c container) memory() int64 {
	const indexedName = 96 // in the decoder, which looks for a repeated one
	each := unsafe.Sizeof(Value{})
	if c.isObject {
		each = unsafe.Sizeof(Member{})
	}
	if c.isObject && c.children > manyChildren {
		each += indexedName
	}
	return int64(c.children) * int64(each)
}

// skim weighs the first string, array or object in text by its punctuation
// alone, and tells large of each container that has more than manyChildren.
func skim(text string, large func(inside, children int)) (w Weight) {
	const deepest = 10_000 // where every decoder gives up
	outer, current := make([]container, 0, 16), container{}
	leave := func() {
		w.Values, w.Memory = w.Values+current.children, w.Memory+current.memory()
		if current.children > manyChildren {
			large(current.inside, current.children)
		}
		outer, current = outer[:len(outer)-1], outer[len(outer)-1]
	}
	var last byte
	for i := 0; i < len(text) && len(outer) <= deepest; i++ {
		c := text[i]
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			length, size := skimString(text[i+1:])
			i, w.Size = i+length, w.Size+size-1
		case '[', '{':
			outer, current = append(outer, current), container{inside: i + 1, isObject: c == '{'}
		case ':':
			if len(outer) == 0 {
				continue // after a member's name
			}
			if current.isObject && last == '"' {
				current.children++
			}
		case ',', ']', '}':
			if !current.isObject && last != ',' && last != '[' {
				current.children++
			}
			if c != ',' && len(outer) > 0 {
				leave()
			}
		}
		if last, w.Size = c, w.Size+1; len(outer) == 0 {
			break
		}
	}
	for len(outer) > 0 {
		leave()
	}
	return w
}

// skimString returns the length of text up to and with its closing quote, and the size of what it holds.
func skimString(text string) (length, size int) {
	for ; length < len(text) && text[length] != '"'; size++ {
		switch {
		case text[length] != '\\':
			length++
		case length+1 < len(text) && text[length+1] == 'u':
			length += len(`\u0000`)
		default:
			length += len(`\n`)
		}
	}
	return length + 1, size
}
