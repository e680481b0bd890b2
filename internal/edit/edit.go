// Package edit reads the changes that a model sends in place of a whole answer, and applies them.
//
// We ask for {"edits": [...]}, whose items are JSON Patch's add, remove and
// replace. All their paths point into the answer as it was shown, as those of
// the findings do, so a removal shifts no other change. A bare list is taken as
// JSON Patch itself, in which each change sees those before it.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

const field = "edits"

// Instruction asks for edits to an answer. A small model copies the path of
// the example, so that is a real one: the place of a finding, or the first part.
func Instruction(answer jsonval.Value, path string) string {
	if members := answer.Members(); path == "" && len(members) > 0 {
		path = jsonval.Join("", members[0].Name)
	}
	return `Reply with only the changes, as JSON: {"edits":[{"op":"replace","path":` + jsonval.NewString(cmp.Or(path, "/0")).String() + `,"value":...}]}. ` +
		`The op is replace, add or remove. A path points into your answer above, as deep as need be, and lists count from 0. Change what is wrong, wherever it is.`
}

// Suits reports whether an answer of that shape has parts, and can be told from an edit.
func Suits(answer *schema.Shape) bool {
	isPatch := answer.Items != nil && answer.Items.Field("op") != nil && answer.Items.Field("path") != nil
	return answer.Types&(schema.Object|schema.Array) != 0 && answer.Field(field) == nil && !isPatch
}

// Is reports whether a reply is meant as an edit, sound or not.
func Is(reply jsonval.Value) bool {
	if members := reply.Members(); len(members) == 1 {
		return members[0].Name == field
	}
	return len(reply.Items()) > 0 && !slices.ContainsFunc(reply.Items(), func(item jsonval.Value) bool {
		return item.Get("op").Kind() != jsonval.String || item.Get("path").Kind() != jsonval.String
	})
}

func listIn(edit jsonval.Value) jsonval.Value {
	if edit.Kind() == jsonval.Array {
		return edit
	}
	return edit.Get(field)
}

// Apply returns the answer with all of an edit's changes. An error is in words for the model.
func Apply(answer, edit jsonval.Value) (jsonval.Value, error) {
	changes, err := changesIn(listIn(edit))
	if err != nil {
		return jsonval.Value{}, err
	}
	if edit.Kind() != jsonval.Array {
		return apply(answer, changes, 0)
	}
	// Each change copies the lists and objects above it.
	const mostBytesCopied = 1 << 28
	answerSize, _ := answer.Measure()
	if editSize, _ := edit.Measure(); len(changes) > mostBytesCopied/(answerSize+editSize) {
		return jsonval.Value{}, errors.New("there are too many changes")
	}
	for i := range changes {
		if answer, err = apply(answer, changes[i:i+1], 0); err != nil {
			break
		}
	}
	return answer, err
}

type op string

const (
	add     op = "add"
	remove  op = "remove"
	replace op = "replace"
)

type change struct {
	op    op
	path  string
	steps []string
	value jsonval.Value
}

func (c change) errorf(format string, args ...any) error {
	return fmt.Errorf("the %s at %.200q %s", c.op, c.path, fmt.Sprintf(format, args...))
}

func changesIn(listed jsonval.Value) ([]change, error) {
	if len(listed.Items()) == 0 {
		return nil, errors.New("it lists no change")
	}
	changes := make([]change, len(listed.Items()))
	for i, item := range listed.Items() {
		c := change{op: op(item.Get("op").Text()), path: item.Get("path").Text()}
		if c.path != "" && !strings.HasPrefix(c.path, "/") {
			c.path = "/" + c.path
		}
		var hasValue bool
		c.value, hasValue = item.Lookup("value")
		switch {
		case c.op != add && c.op != remove && c.op != replace:
			return nil, fmt.Errorf("change %d needs an op that is replace, add or remove", i+1)
		case item.Get("path").Kind() != jsonval.String:
			return nil, fmt.Errorf("change %d has no path", i+1)
		case c.op != remove && !hasValue:
			return nil, c.errorf("has no value")
		case strings.Count(c.path, "/") > jsonval.MaxDepth:
			return nil, c.errorf("goes too deep")
		}
		c.steps = jsonval.Tokens(c.path)
		changes[i] = c
	}
	return changes, nil
}
