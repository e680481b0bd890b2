package edit_test

import (
	"testing"

	"github.com/intentd/intentd/internal/edit"
	"github.com/intentd/intentd/internal/jsonval"
)

// Any edit is refused or gives sound JSON, leaves the answer that it was given
// as it was, and changes no top-level field that none of its paths name.
func FuzzApply(f *testing.F) {
	const invoice = `{"total":3,"a/b":null,"lines":[{"sku":"A","amount":1},{"sku":"B","amount":2}]}`
	for _, seed := range []string{
		`{"edits":[{"op":"replace","path":"/lines/1/amount","value":5},{"op":"remove","path":"/lines/0"}]}`,
		`{"edits":[{"op":"add","path":"/lines/-","value":{}},{"op":"add","path":"note","value":[1]}]}`,
		`[{"op":"remove","path":"/a~1b"},{"op":"add","path":"/a~1b","value":1}]`,
		`{"edits":[{"op":"replace","path":"","value":[]}]}`,
	} {
		f.Add(invoice, seed)
	}
	f.Fuzz(func(t *testing.T, answerText, editText string) {
		answer, answerErr := jsonval.Parse(answerText)
		changes, editErr := jsonval.Parse(editText)
		if answerErr != nil || editErr != nil || !edit.Is(changes) {
			return
		}
		before := answer.String()
		edited, err := edit.Apply(answer, changes)
		if answer.String() != before {
			t.Fatalf("the answer became %s", answer)
		}
		if err != nil {
			return
		}
		edit.Places(answer, changes)
		// The caller refuses an answer that is too deep.
		if _, depth := edited.Measure(); depth <= jsonval.MaxDepth {
			if again, err := jsonval.Parse(edited.String()); err != nil || !again.Equal(edited) {
				t.Errorf("%s does not read back: %v", edited, err)
			}
		}
		named := make(map[string]bool)
		for _, change := range append(changes.Get("edits").Items(), changes.Items()...) {
			path := change.Get("path").Text()
			if path == "" {
				return
			}
			if path[0] != '/' {
				path = "/" + path
			}
			named[jsonval.Tokens(path)[0]] = true
		}
		for _, field := range answer.Members() {
			if kept, ok := edited.Lookup(field.Name); !named[field.Name] && (!ok || !kept.Equal(field.Value)) {
				t.Errorf("%q changed in %s", field.Name, edited)
			}
		}
	})
}
