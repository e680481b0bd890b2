package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/spec"
)

type Boxes struct {
	Count int `json:"count"`
}

const countBoxes = `
prompt: How many boxes does this email order?
context:
  fields: {limit: integer}
output:
  fields:
    count: {type: integer, minimum: 1}
rules:
  - name: within-limit
    rule: output.count <= context.limit
    message: A large order needs a person's approval.
    on_fail: review
`

// bindCountBoxes binds the intent above to a model that gives these replies.
func bindCountBoxes(replies ...scripted.Reply) *loader.Intent[string, Boxes] {
	catalog, err := loader.OpenFS(fstest.MapFS{"count-boxes.yaml": {Data: []byte(countBoxes)}},
		loader.WithProvider("scripted", scripted.New(replies...)), loader.WithModels("scripted/demo"))
	if err != nil {
		log.Fatal(err)
	}
	intent, err := loader.Bind[string, Boxes](catalog, "count-boxes")
	if err != nil {
		log.Fatal(err)
	}
	return intent
}

// Options apply to one call. A result keeps the issues of attempts that were repaired.
func ExampleOption() {
	intent := bindCountBoxes(scripted.Answer(`{"count": 2}`), scripted.Answer(`{"count": 20}`))

	result := intent.Run(context.Background(), "Two packs of ten, please.",
		engine.WithFacts(map[string]int{"limit": 100}),
		engine.WithLimits(spec.Limits{Attempts: 2}),
		engine.Require(func(b Boxes) bool { return b.Count%10 == 0 }, "Boxes come in packs of ten."),
	)
	for _, issue := range result.Issues {
		fmt.Printf("attempt %d: %s\n", issue.Attempt, issue.Message)
	}
	fmt.Println(result.Outcome, result.Value.Count)
	// Output:
	// attempt 1: Boxes come in packs of ten.
	// passed 20
}

// An answer that awaits review is in Held, and never in Value.
func ExampleResult() {
	intent := bindCountBoxes(scripted.Answer(`{"count": 5000}`))

	result := intent.Run(context.Background(), "5000 boxes, please.", engine.WithFacts(map[string]int{"limit": 100}))
	fmt.Println(result.Outcome, result.Success)
	fmt.Println("value:", result.Value.Count, "held:", result.Held.Count)
	// Output:
	// review false
	// value: 0 held: 5000
}

func ExampleResult_Get() {
	intent := bindCountBoxes(scripted.Refusal("I cannot help with that."))

	_, err := intent.Run(context.Background(), "Three boxes.", engine.WithFacts(map[string]int{"limit": 100})).Get()
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		fmt.Println(failure.Outcome, failure.Issues[0].Check)
	}
	// Output: failed refusal
}
