package parse

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/yamlsrc"
)

// expressionOrList reads an expression, or a list of plain values, which it
// spells as the expression that gives them.
func (r *reader) expressionOrList(e entry) intentfile.Text {
	if e.Kind != jsonval.Array || e.Faulty {
		return r.text(e)
	}
	if len(e.Items) == 0 {
		r.Warn(e.Span, "this list is empty, so a rule finds nothing in it", "fill it in, or remove it and the rules that use it")
	}
	literals := make([]string, len(e.Items))
	for i, n := range e.Items {
		switch item := e.item(n); {
		case n.Faulty:
		case n.Kind == jsonval.Null:
			r.failEmpty(item)
		case !n.IsScalar():
			r.Fail(n.Span, item.subject()+" must be text, a number or a date", "for anything else, "+listAsExpression(e))
		case n.Plain && r.looksComputed(n.Value, e):
			r.Fail(n.Span, code(n.Value)+" would be taken as text, since a YAML list holds plain values",
				"for text, put quotes around this item; to have it worked out, "+listAsExpression(e))
		default:
			r.RefuseCurlyQuotes(n)
			// In a list with one item to a line, a comma is most likely part of a phrase.
			if n.Plain && (strings.ContainsAny(n.Value, "、;；") || strings.ContainsAny(n.Value, ",，") && (e.Flow || len(e.Items) == 1)) {
				r.Warn(n.Span, code(n.Value)+" is one item, not several", "part items with plain commas, as in `[a, b]`; if it is one phrase, put quotes around it")
			}
			literals[i] = literal(n)
		}
	}
	if slices.Contains(literals, "") {
		return intentfile.Text{}
	}
	return intentfile.Text{Value: "[" + strings.Join(literals, ", ") + "]", Span: e.Span}
}

func listAsExpression(list entry) string {
	switch {
	case !list.Flow || !list.oneLine():
		return "write the whole list as one quoted expression, as in `'[output.a, output.b]'`"
	case len(list.Items) == 1 && list.Items[0].Plain:
		return "remove the brackets if it is a list already, or else take the whole list and " + yamlsrc.HowToQuote(list.Source())
	default:
		return "take the whole list and " + yamlsrc.HowToQuote(list.Source())
	}
}

// expressionStart matches a call, or else a name that is alone or followed by an operator.
var expressionStart = lazy.Regexp(`[A-Za-z]\(|^[-!(]*(\w+)(?:$|[.\[]| *[+*/%<>=!&|?]| +-)`)

// looksComputed reports whether an unquoted item was probably meant as an expression.
func (r *reader) looksComputed(item string, list entry) bool {
	match := expressionStart().FindStringSubmatch(item)
	if match == nil {
		return false
	}
	name, lets := match[1], r.root.Get("let")
	// The names of included files are not known yet, and a loop over one word is rarely meant.
	mayBeIncluded := r.root.Get("include") != nil && list.name == "each" && len(list.Items) == 1 && isIdentifier(item)
	return slices.Contains([]string{"", "input", "output", "context", "now", "today"}, name) || lets != nil && lets.Get(name) != nil || mayBeIncluded
}

// literal spells a scalar as an expression.
func literal(n *node) string {
	switch n.Kind {
	case jsonval.Bool:
		return strings.ToLower(n.Value)
	case jsonval.Number:
		number, _ := n.Number()
		if _, fits := number.Int64(); !fits && !strings.ContainsAny(number.Text(), ".eE") {
			return number.Text() + ".0" // which is how an expression holds a long whole number
		}
		return number.Text()
	}
	if _, err := time.Parse(time.DateOnly, n.Value); err == nil && n.Plain {
		return `date("` + n.Value + `")`
	}
	return strconv.Quote(n.Value)
}
