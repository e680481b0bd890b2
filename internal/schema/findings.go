package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// writer puts the faults of one part of a value into words.
type writer struct {
	schema  *Schema
	subject string
	base    []string // the path of the part
	plain   any      // the part, as the library saw it
	// compared counts the names tried for "did you mean".
	compared int
	// weighed counts the values tried for "the nearest are".
	weighed int
}

const (
	mostFindingBytes = 16 << 20
	mostCompared     = 20_000
	mostListed       = 25
	longestQuoted    = 80
)

func (w *writer) findings(faults []fault) []Finding {
	for i, f := range faults {
		if tag, ok := f.kind.(*wrongTag); ok {
			faults[i] = fault{append(slices.Clip(f.path), tag.name), f.node, &tag.mismatch}
		}
	}
	slices.SortStableFunc(faults, func(a, b fault) int { return slices.CompareFunc(a.path, b.path, compareTokens) })

	findings := make([]Finding, 0, len(faults))
	written, samePath, complete := 0, 0, w.base == nil
	for _, f := range faults {
		if written > mostFindingBytes {
			complete = false
			break
		}
		finding := Finding{Path: pointer(w.base) + pointer(f.path), Message: w.message(f)}
		switch k := f.kind.(type) {
		case unknownField, badName:
			finding.AtKey = true
		case *mismatch:
			finding.Wanted = k.types
		case *kind.Format:
			finding.Format = k.Want
		}
		written += len(finding.Path) + len(finding.Message)
		if len(findings) > 0 && findings[samePath].Path != finding.Path {
			samePath = len(findings)
		}
		at, repeated := slices.BinarySearchFunc(findings[samePath:], finding.Message, func(f Finding, message string) int {
			return strings.Compare(f.Message, message)
		})
		if !repeated {
			findings = slices.Insert(findings, samePath+at, finding)
		}
	}
	if !complete {
		findings = slices.Insert(findings, 0, Finding{Message: fmt.Sprintf("The %s is too large to list every mistake. Look for more like those listed.", w.subject)})
	}
	return findings
}

// compareTokens puts indexes in numeric order, before names.
func compareTokens(a, b string) int {
	if a == b {
		return 0
	}
	rank := func(token string) int {
		if strings.ContainsFunc(token, func(r rune) bool { return r < '0' || r > '9' }) {
			return len(a) + len(b) + 1
		}
		return len(token)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

func pointer(path []string) string {
	var joined strings.Builder
	for _, token := range path {
		joined.WriteString(jsonval.Join("", token))
	}
	return joined.String()
}

// name is what a message calls the value at path.
func (w *writer) name(path []string) string {
	path = slices.Concat(w.base, path)
	if len(path) == 0 {
		return "The " + w.subject
	}
	for i, token := range path {
		if token == "" || len(token) > longestQuoted || strings.ContainsFunc(token, func(r rune) bool { return r < ' ' }) {
			path[i] = quote(token)
		}
	}
	dotted := jsonval.Dotted(pointer(path))
	switch {
	case dotted[0] == '[':
		return w.subject + dotted
	case w.subject == "answer":
		return dotted
	default:
		return w.subject + "." + dotted
	}
}

// at returns the value at path.
func (w *writer) at(path []string) (value any, found bool) {
	value, found = w.plain, true
	for _, token := range path {
		switch container := value.(type) {
		case map[string]any:
			value, found = container[token]
		case []any:
			index, err := strconv.Atoi(token)
			if err != nil || index < 0 || index >= len(container) {
				return nil, false
			}
			value = container[index]
		default:
			return nil, false
		}
	}
	return value, found
}

func quote(text string) string {
	return jsonval.NewString(text[:min(len(text), 2*longestQuoted)]).Brief()
}

// show quotes a value received. Files, and containers that may hold one, are only described.
func (w *writer) show(value any, n *node) string {
	switch v := value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		if len(v) == 0 {
			return "an empty list"
		}
		return "a list of " + count(len(v), "item")
	case string:
		switch {
		case len(v) > 5 && strings.EqualFold(v[:5], "data:") && strings.Contains(v[:min(len(v), longestQuoted)], ";base64"):
			return "a data: URL"
		case w.schema.takesFiles && (len(v) > longestQuoted || n.format() == FormatFile):
			return "text (not shown, as it may be a file)"
		}
		return quote(v)
	}
	v, _ := scalar(value)
	return v.Brief()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// closest returns the candidate that word is a slip for, or "". It stops
// looking once a check has tried many, as each costs an edit distance.
func (w *writer) closest(word string, candidates func() []string) string {
	if w.compared > mostCompared {
		return ""
	}
	names := candidates()
	w.compared += 1 + len(names)
	return diag.Closest(word, names)
}
