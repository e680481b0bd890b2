package loader_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
)

// wiretap is a model that keeps all it is sent. It answers wrongly, then rightly, and then passes that as the judge.
type wiretap struct{ sent []string }

func (*wiretap) Dialect(string) (none provider.Dialect) { return none }

func (w *wiretap) Complete(_ context.Context, req *provider.Request) (provider.Reply, error) {
	const answer = `{"attempt": %d, "n": 3, "queue": "main", "l": [1, 2, 3], "lines": [{"n": 1}, {"n": 2}], "tags": {"a": 1}}`
	request, err := json.Marshal([]any{req.System, req.Messages, req.Schema})
	w.sent = append(w.sent, string(request))
	reply := provider.Reply{Stop: provider.Complete, Text: fmt.Sprintf(answer, len(w.sent))}
	if len(w.sent) > 2 {
		reply.Text = `{"passes": true, "problems": []}`
	}
	return reply, err
}

const privateIntent = `prompt: Read the order.
judge: always
output:
  fields:
    attempt: integer
    n: integer
    queue: string
    l: {items: integer}
    lines: {items: {fields: {n: integer, 'mark?': string}}}
    tags: {type: object, additionalProperties: integer}
let:
  flagged: context.flag
  second: output.l[1]
`

// The ways for context to reach the answer, directly or through an earlier adjustment.
var (
	privateSelections = []string{
		"", "", "", "when: context.flag", "when: flagged", "when: output.n > context.k", "when: second > 2", "when: output.queue == 'main'",
		"when: 'output.lines.exists(l, has(l.mark))'", "when: 'output.tags.exists(name, name == \"b\")'", "when: size(output.l) > 3",
		"each: context.list", "each: output.l", "each: 'output.l.filter(x, x > context.k)'", "each: output.l, when: item > context.k",
	}
	privateAssignments = []string{
		"output.queue: fraud", "output.queue: '${context.word}'", "output.queue: 'to ${output.n}'", "output.n: 9", "output.n: '${context.k}'",
		"output.n: '${second}'", "output.n: '${output.l[1e0]}'", "output.n: '${size(output.tags)}'", "output.n: '${size(output.l.map(x, 1))}'",
		"output.n: '${size(output.tags.map(name, 1))}'", "output.l.01: '${context.k}'", "output.l.1: 7", "output.l: '${[1, 2] + context.list}'",
		"output.tags.b: 1", "output.tags.a: null", "output.lines.0.mark: seen", "output.lines.1.n: '${output.lines[0].n + output.n}'",
	}
	// None of these is ever true, whatever the context, though it decides whether some can be worked out.
	privateRules = []string{
		"rule: 'ATTEMPT || output.n > 99'", "rule: 'ATTEMPT || second > 99'", "rule: 'ATTEMPT || output.queue == \"\"'",
		"rule: 'ATTEMPT || 6 / (output.attempt - context.k) > 99'", "rule: 'ATTEMPT || size(output.lines[0].mark) > 99'",
		"rule: 'ATTEMPT || output.lines[output.n - 2].n > 99'", "rule: 'ATTEMPT || \"the main road\".quotes(output.queue + \" hall\")'",
		"each: output.l, rule: 'ATTEMPT || item > 99'", "each: output.lines, rule: 'ATTEMPT || item.n > 99'",
		"each: '[1] + context.list', rule: 'ATTEMPT || item > 99'",
	}
	privateMessages = []string{"'${\"\"}'", "'${\"\"}'", "Wrong.", "'Not ${output.n}.'", "'Not ${output.queue} or ${second}.'", "'${output.lines}'"}
)

func randomPrivateIntent(r *rand.Rand) string {
	pick := func(among []string) string { return among[r.IntN(len(among))] }
	text := privateIntent + "adjust:\n"
	for range 1 + r.IntN(4) {
		text += "  - {" + strings.TrimPrefix(pick(privateSelections)+", set: {"+pick(privateAssignments), ", ") + "}}\n"
	}
	return text + "rules:\n  - {" + strings.ReplaceAll(pick(privateRules), "ATTEMPT", "output.attempt > 1") + ", message: " + pick(privateMessages) + "}\n"
}

// The same rule fails in each call, so the context may change nothing that the model or the judge is sent.
func TestCallsThatDifferOnlyInContextSendTheSameBytes(t *testing.T) {
	contexts := []map[string]any{
		{"flag": true, "k": 1, "word": "gold", "list": []int{4, 5, 6}},
		{"flag": false, "k": 8, "word": "main", "list": []int{}},
	}
	const intents = 400
	r, compared := rand.New(rand.NewPCG(11, 12)), 0
	for range intents {
		text, model := randomPrivateIntent(r), &wiretap{}
		catalog, err := loader.OpenFS(files{"x.yaml": text}.fs(), loader.WithProvider("tap", model), loader.WithModels("tap/m"))
		if err == nil {
			_, err = catalog.Lookup("x")
		}
		if err != nil {
			wantText(t, err, "never sent to a model")
			continue
		}
		var sent [2][]string
		for i, facts := range contexts {
			model.sent = nil
			catalog.Run(t.Context(), "x", "An order.", engine.WithFacts(facts))
			if sent[i] = model.sent; len(sent[i]) != 3 {
				t.Fatalf("%d requests, want an answer, a repair and a verdict, for\n%s", len(sent[i]), text)
			}
		}
		if diff := cmp.Diff(sent[0], sent[1]); diff != "" {
			t.Fatalf("%s\n%s", text, diff)
		}
		compared++
	}
	if compared < intents/2 {
		t.Errorf("only %d of %d intents loaded", compared, intents)
	}
}
