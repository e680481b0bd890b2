// Package yamlsrc reads a YAML or JSON file into a tree that knows where each
// part was written, and explains the places where YAML would not read what
// the author meant.
package yamlsrc

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// Node is a value in a file. Aliases and merge keys are already resolved, so
// one Node may have several parents.
type Node struct {
	// Text is a scalar as it was written, whatever its Kind: 1.10 stays "1.10".
	// For a list or a map only the Span is set.
	diag.Text
	// Kind is what the value is when nothing else says what it should be.
	Kind jsonval.Kind
	// Plain is set on an unquoted YAML scalar, which may stand for another Kind.
	Plain bool
	// Flow is set on a YAML list or map in brackets.
	Flow bool
	// Faulty is set if a problem with the way it is written has been reported.
	Faulty bool

	Items []*Node
	Pairs []Pair // with distinct keys
}

// Pair is one entry of a map. Its key is a scalar.
type Pair struct{ Key, Value *Node }

// IsScalar reports whether n is neither a list nor a map.
func (n *Node) IsScalar() bool { return n.Kind != jsonval.Array && n.Kind != jsonval.Object }

// IsBlank reports whether nothing at all was written, as after `rules:`.
func (n *Node) IsBlank() bool { return n.Kind == jsonval.Null && n.Value == "" }

// HasFault reports whether n or any part of it is Faulty.
func (n *Node) HasFault() bool {
	return n.Faulty || slices.ContainsFunc(n.Items, (*Node).HasFault) ||
		slices.ContainsFunc(n.Pairs, func(p Pair) bool { return p.Value.HasFault() })
}

// Get returns the value of a map's key, or nil.
func (n *Node) Get(key string) *Node {
	for _, pair := range n.Pairs {
		if pair.Key.Value == key {
			return pair.Value
		}
	}
	return nil
}

// Source returns the text that the node's Span covers.
func (n *Node) Source() string { return n.Span.File.Text[n.Span.Start:n.Span.End] }

// Number returns the number that a scalar spells in decimal. An unquoted one
// may be spelled more loosely than JSON allows: +5, .5, 012 and 1_000.
func (n *Node) Number() (jsonval.Value, bool) {
	if !n.Plain && n.Kind != jsonval.Number {
		return jsonval.Value{}, false
	}
	digits, sign := strings.TrimPrefix(n.Value, "+"), ""
	if rest, negative := strings.CutPrefix(n.Value, "-"); negative {
		digits, sign = rest, "-"
	}
	if !startsWithDigit(strings.TrimPrefix(digits, ".")) {
		return jsonval.Value{}, false
	}
	digits = strings.TrimLeft(strings.ReplaceAll(digits, "_", ""), "0")
	if !startsWithDigit(digits) {
		digits = "0" + digits
	}
	number, err := jsonval.Parse(sign + strings.TrimSuffix(digits, "."))
	return number, err == nil
}

// plainKind types an unquoted scalar as YAML 1.2 does, so `NO` is Norway and a
// date is text. Digits that a number would lose, as in 007 or +4930123, are text too.
func (n *Node) plainKind() jsonval.Kind {
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		return jsonval.Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return jsonval.Bool
	}
	number, ok := n.Number()
	if ok && (number.Text() == n.Value || strings.HasPrefix(strings.TrimPrefix(n.Value, "-"), ".")) {
		return jsonval.Number
	}
	return jsonval.String
}

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }
