package loader

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing/fstest" // its MapFS links no test framework

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
)

// Define makes an intent from a prompt and two Go types, with no file:
//
//	orders, err := loader.Define[Email, Order]("Extract the order from this email.")
//
// The prompt is plain text, and each call's input is sent after it. The schemas
// come from the types, through the struct tags of [github.com/invopop/jsonschema]:
//
//	Quantity int `json:"quantity" jsonschema:"minimum=1,description=How many packs."`
//
// A field may be missing if it is omitempty or omitzero, and null if it is a
// pointer; `jsonschema:"required"` rules out both. A tag that would check
// nothing is an error. If Out is a string, the answer is the reply's text.
//
// Models and options are as for [Open]. Only a file names the validators of
// [WithRegistry]; here, add checks with engine.Require and engine.Validate.
// Define an intent once and share it. There is nothing to close.
func Define[In, Out any](prompt string, opts ...Option) (*Intent[In, Out], error) {
	in, out := reflect.TypeFor[In](), reflect.TypeFor[Out]()
	name := typeWord(in) + "-to-" + typeWord(out)
	catalog, err := openDefined(name, prompt, in, out, opts)
	var intent *Intent[In, Out]
	if err == nil {
		intent, err = Bind[In, Out](catalog, name)
	}
	if err != nil {
		return nil, fmt.Errorf("loader.Define[%s, %s]: %w", in, out, withoutFile(err))
	}
	return intent, nil
}

// asText spells what could start a placeholder as an expression that gives it back.
var asText = strings.NewReplacer("$", `${"$"}`, "{", `${"{"}`)

// openDefined writes the intent as a file in memory, so that it compiles as any other does.
func openDefined(name, prompt string, in, out reflect.Type, opts []Option) (*Catalog, error) {
	if strings.TrimSpace(prompt) == "" {
		return nil, errors.New("the prompt is empty; say what the model should do with the input")
	}
	input, inputErr := gotype.Derive(in)
	output, outputErr := gotype.Derive(out)
	if in == out {
		inputErr = nil
	}
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	file := jsonval.Builder{}.Text("prompt", asText.Replace(prompt)).With("input", input).With("output", output).Value()
	return OpenFS(fstest.MapFS{name + ".json": {Data: file.AppendJSON(nil)}}, append(slices.Clip(opts), Only(name))...)
}

// typeWord is a type's part of an intent's name: "order" for Order, *Order and []Order.
func typeWord(t reflect.Type) string {
	for t.Name() == "" && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice) {
		t = t.Elem()
	}
	name, _, _ := strings.Cut(t.Name(), "[") // less its type arguments
	return strings.ToLower(cmp.Or(strings.Trim(name, "_"), t.Kind().String()))
}

// withoutFile drops the positions from diagnostics, since nobody wrote the file that they point into.
func withoutFile(err error) error {
	problems, ok := errors.AsType[Diagnostics](err)
	if !ok {
		return err
	}
	var plain []error
	for _, problem := range problems.Errors() {
		plain = append(plain, errors.New(strings.TrimSuffix(problem.Message+"; "+problem.Help, "; ")))
	}
	return errors.Join(plain...)
}
