package celrules

import (
	"errors"
	"fmt"
	"strings"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/celrules/internal/syntax"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/lazy"
)

// template is text with expressions in it. The zero template is empty.
type template struct {
	source intentfile.Text
	holes  []hole
	tail   string
}

// hole is an expression and the text before it.
type hole struct {
	before string
	at     int // of its ${ in the source
	code   *eval.Expr
}

// template parses and checks text. The expressions are returned beside it so
// that what only compiling needs is not kept.
func (c *compiler) template(scope *check.Scope, text intentfile.Text, repeated bool) (template, []*check.Expr) {
	t, source := template{source: text}, text.Value
	var exprs []*check.Expr
	var plain strings.Builder
	for at := 0; ; {
		before, after, found := strings.Cut(source[at:], "${")
		c.findForeignHoles(text, at, before)
		start := at + len(before)
		if !found {
			t.tail = plain.String() + before
			return t, exprs
		}
		if escaped, ok := strings.CutSuffix(before, "$"); ok {
			plain.WriteString(escaped + "${")
			at = start + len("${")
			continue
		}
		length := syntax.ClosingBrace(after)
		if length < 0 {
			c.errorf(text.Range(start, start+len("${")), "end the expression with `}`, or write `$${` for the characters themselves", "this `${` is never closed")
			return t, append(exprs, &check.Expr{Info: check.Info{Shape: eval.NoShape}, Text: text})
		}
		from := start + len("${")
		expr := scope.Check(text, from, from+length, check.Want{Repeated: repeated}, &c.problems)
		exprs, t.holes = append(exprs, expr), append(t.holes, hole{plain.String() + before, start, expr.Code})
		plain.Reset()
		at = from + length + len("}")
	}
}

// foreignHole matches {{ input.x }}, {input.x}, $input.x and their like.
var foreignHole = lazy.Regexp(`\{\{-?\s*\.?([A-Za-z_][\w.\[\]]*)[^{}\n]*\}\}|\{((?:input|output|context|item)\.[\w.\[\]]+)\}|\$((?:input|output|context)\.\w+(?:\.\w+)*)`)

// findForeignHoles reports the placeholders of other template languages in
// plain, which starts at that offset of text. One that names nothing here may
// be meant for the model, and is left alone.
func (c *compiler) findForeignHoles(text intentfile.Text, offset int, plain string) {
	if !strings.ContainsAny(plain, "{$") {
		return
	}
	const most = 50
	for _, match := range foreignHole().FindAllStringSubmatchIndex(plain, -1) {
		name := plain[max(match[2], match[4], match[6]):max(match[3], match[5], match[7])]
		root := name[:strings.IndexAny(name+".", ".[")]
		if c.input.Field(root) != nil {
			name = "input." + name
		} else if _, known := c.scope.Variables[root]; !known && root != "item" {
			continue
		}
		if len(c.problems) < most {
			c.errorf(text.Range(offset+match[0], offset+match[1]), "write `${"+name+"}`", "`%s` would be sent as it stands, not filled in", plain[match[0]:match[1]])
		}
	}
}

// only reports whether the template is one expression and nothing else.
func (t *template) only() bool {
	return len(t.holes) == 1 && strings.TrimSpace(t.holes[0].before+t.tail) == ""
}

// render fills in the template. If longest is not 0, it cuts each value to
// that many characters.
func (t *template) render(s *eval.State, longest int) (string, *renderError) {
	if len(t.holes) == 0 {
		return t.tail, nil
	}
	parts := make([]string, 0, 16)
	for _, h := range t.holes {
		text, err := h.code.Text(s, longest)
		if err != nil {
			return "", t.failure(h, err)
		}
		parts = append(parts, h.before, text)
	}
	return strings.Join(append(parts, t.tail), ""), nil
}

// renderError is a hole that could not be filled. Its place is worked out
// only if it is shown.
type renderError struct {
	source intentfile.Text
	at     int
	cause  error
}

func (t *template) failure(h hole, cause error) *renderError {
	return &renderError{t.source, h.at, cause}
}

func (e *renderError) Error() string {
	place := diag.Errorf(e.source.Range(e.at, e.at+1), "")
	text := fmt.Sprintf("%s:%d: the template cannot be filled in: %s", place.File, place.Line, check.OneLine(e.cause.Error()))
	if failure, ok := errors.AsType[*eval.Failure](e.cause); ok && failure.Undeclared {
		text += "; give it in the input or correct its name, or write `.?` for the dot before a field that may be left out"
	}
	return text
}
