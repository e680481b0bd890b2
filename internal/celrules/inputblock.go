package celrules

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
)

// inputBlock sets the input off in tags that it cannot close. If it holds
// such a tag, their names get a hash of the input, which it cannot also hold.
func inputBlock(input jsonval.Value) string {
	if input.IsNull() {
		return ""
	}
	block := tagged{names: map[string]bool{}}
	if block.element("input", input); block.canBeClosed() {
		hash := sha256.Sum256([]byte(block.String()))
		block = tagged{names: block.names, suffix: fmt.Sprintf("-%x", hash[:8])}
		block.element("input", input)
	}
	return strings.TrimSuffix(block.String(), "\n")
}

// tagged writes a value so that each text in it stands as it was written: as
// JSON where that changes none, and otherwise with each part in its own tags.
type tagged struct {
	strings.Builder
	suffix   string
	names    map[string]bool // of the tags, in lower case
	elements int
}

func (t *tagged) element(name string, v jsonval.Value) {
	tag, attribute := name, ""
	if !tagName().MatchString(name) {
		tag, attribute = "field", " name="+jsonval.NewString(name).String()
	}
	t.names[strings.ToLower(tag)] = true
	t.elements++
	t.WriteString("<" + tag + t.suffix + attribute + ">\n")
	switch {
	case v.Kind() == jsonval.String:
		t.WriteString(v.Text())
		t.WriteByte('\n')
	case !holdsEscapes(v):
		t.WriteString(v.String())
		t.WriteByte('\n')
	default:
		for _, item := range v.Items() {
			t.element("item", item)
		}
		for _, member := range v.Members() {
			t.element(member.Name, member.Value)
		}
	}
	t.WriteString("</" + tag + t.suffix + ">\n")
}

var (
	tagName    = lazy.Regexp(`^\pL[\pL\d_-]*$`)
	closingTag = lazy.Regexp(`<\s*/\s*([\pL\d_-]+)`)
)

// canBeClosed reports whether there are more closing tags with our names than we wrote.
func (t *tagged) canBeClosed() bool {
	closed := 0
	for rest := t.String(); ; {
		match := closingTag().FindStringSubmatchIndex(rest)
		if match == nil {
			return closed > t.elements
		}
		if name := strings.ToLower(rest[match[2]:match[3]]); t.names[name] || strings.HasPrefix(name, "input") {
			closed++
		}
		rest = rest[match[1]:]
	}
}

// holdsEscapes reports whether JSON would change any text in v.
func holdsEscapes(v jsonval.Value) bool {
	if v.Kind() == jsonval.String {
		return strings.ContainsFunc(v.Text(), func(r rune) bool { return r < ' ' || r == '"' || r == '\\' })
	}
	return slices.ContainsFunc(v.Items(), holdsEscapes) ||
		slices.ContainsFunc(v.Members(), func(m jsonval.Member) bool { return holdsEscapes(m.Value) })
}
