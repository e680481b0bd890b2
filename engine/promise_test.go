package engine_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// part is a field that a generated intent may have: its schema, values for it
// both right and wrong, and a rule with its twin in plain Go.
type part struct {
	name, schema string
	values       []string
	rule         string
	holds        func(value any) bool
}

func exact(value any) *big.Rat {
	r, _ := new(big.Rat).SetString(fmt.Sprint(value))
	return r
}

func generateParts(r *rand.Rand) []part {
	n := r.Int64N(5)
	return []part{
		{
			"count", fmt.Sprintf(`{"type":"integer","minimum":%d}`, n), []string{"9", "7", "8.0", fmt.Sprint(n), "-1", "2.5", `"9"`, "9007199254740993"},
			"output.count != 8", func(v any) bool { return exact(v).Cmp(big.NewRat(8, 1)) != 0 },
		},
		{
			"kind", `{"enum":["a","b","c"]}`, []string{`"a"`, `"b"`, `"c"`, `"A"`, `"d"`, "1"},
			`output.kind in ["a", "b"]`, func(v any) bool { return v == "a" || v == "b" },
		},
		{
			"code", `{"type":"string","pattern":"^[A-Z]\\d$"}`, []string{`"A1"`, `"B2"`, `"Z9"`, `"a1"`, `"A1\n"`, "[]"},
			"input.mentions(output.code)", func(v any) bool { return v == "A1" || v == "B2" },
		},
		{
			"prices", fmt.Sprintf(`{"type":"array","items":{"type":"number","exclusiveMinimum":0},"maxItems":%d}`, n+2),
			[]string{"[0.1,0.2]", "[0.3]", "[]", "[0.1,0.21]", "[0]", `[0.1,"0.1"]`, "[0.01,0.01,0.01,0.01]"},
			"output.prices.sum() <= 0.3", func(v any) bool {
				sum := new(big.Rat)
				for _, price := range v.([]any) {
					sum.Add(sum, exact(price))
				}
				return sum.Cmp(big.NewRat(3, 10)) <= 0
			},
		},
		{
			"due", `{"type":"string","format":"date"}`, []string{`"2026-01-01"`, `"2027-03-04"`, `"2025-12-31"`, `"2026-02-30"`, `"soon"`},
			"output.due >= today", func(v any) bool { return v.(string) >= "2026-01-01" },
		},
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func generateReply(r *rand.Rand, parts []part) step {
	var members []string
	for _, p := range parts {
		if r.IntN(12) > 0 { // mostly one of the first two values, which are right
			members = append(members, fmt.Sprintf("%q:%s", p.name, pick(r, p.values[0], p.values[0], p.values[1], p.values[1], pick(r, append(p.values, "null")...))))
		}
	}
	text := "{" + strings.Join(members, ",") + pick(r, "", "", "", "", "", "", ",", `,"extra":1`) + "}"
	switch r.IntN(16) {
	case 0:
		return stops(pick(r, provider.CutOff, provider.Refused, provider.Interrupted), text)
	case 1:
		return fails(provider.Unavailable)
	case 2:
		return says(pick(r, "", "null", text[:len(text)-1], text+`{"count":1}`, "<think>"+text))
	case 3, 4:
		return says("```json\n" + text + "\n```")
	default:
		return says(text)
	}
}

// TestSuccessMeansEveryCheckHeld is the central promise, on generated intents
// and replies, against jsonschema run directly and the rules' twins in Go.
func TestSuccessMeansEveryCheckHeld(t *testing.T) {
	outcomes := make(map[engine.Outcome]int)
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		parts := generateParts(r)
		r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		parts = parts[:1+r.IntN(len(parts))]

		var properties, required, rules []string
		var binding []part
		for _, p := range parts {
			properties = append(properties, fmt.Sprintf("%q:%s", p.name, p.schema))
			if r.IntN(3) > 0 {
				required = append(required, fmt.Sprintf("%q", p.name))
			}
			onFail := pick(r, spec.Retry, spec.Retry, spec.RetryThenReview, spec.Stop, spec.Review, spec.Warn)
			rules = append(rules, fmt.Sprintf(`{"when":"has(output.%s)","rule":%q,"message":"No.","on_fail":%q}`, p.name, p.rule, onFail))
			if onFail != spec.Warn {
				binding = append(binding, p)
			}
		}
		output := fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`, strings.Join(properties, ","), strings.Join(required, ","))
		m := &fake{dialect: pick(r, provider.PromptOnly, provider.OpenAI, provider.Compatible, provider.Anthropic, provider.Gemini)}
		catalog := open(t, fmt.Sprintf("input: string\nprompt: Read this order. ${input}\noutput: %s\nrules: [%s]", output, strings.Join(rules, ",")), m, spec.Config{})
		authority := compile(t, output)

		for range 20 {
			limits := spec.Limits{Attempts: 1 + r.IntN(4), ModelCalls: 1 + r.IntN(5), Tokens: 100 + r.IntN(600)}
			m.requests, m.steps = nil, []step{generateReply(r, parts), generateReply(r, parts), generateReply(r, parts), generateReply(r, parts)}
			got := catalog.Run(t.Context(), "it", "A1 and B2", engine.WithLimits(limits), engine.At(intentfile.DefaultNow))
			outcomes[got.Outcome]++
			broken := len(got.Attempts) > limits.Attempts || len(m.requests) > limits.ModelCalls || got.Success != (got.Value != nil)
			if got.Success {
				value, err := jsonschema.UnmarshalJSON(strings.NewReader(string(got.Value)))
				last, lastErr := m.steps[len(m.requests)-1](t.Context())
				broken = broken || err != nil || authority.Validate(value) != nil || got.Usage.Total() > limits.Tokens || lastErr != nil || last.Stop != provider.Complete ||
					slices.ContainsFunc(binding, func(p part) bool { v := value.(map[string]any)[p.name]; return v != nil && !p.holds(v) })
			}
			if broken {
				encoded, _ := json.Marshal(got)
				t.Fatalf("seed %d, %+v\n%s\n%s\n%s", seed, limits, output, rules, encoded)
			}
		}
	}
	if min(outcomes[engine.Passed], outcomes[engine.Review], outcomes[engine.Failed]) < 30 {
		t.Errorf("the cases are too one-sided to show anything: %v", outcomes)
	}
}

func compile(t *testing.T, text string) *jsonschema.Schema {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err != nil || compiler.AddResource("urn:output", document) != nil {
		t.Fatalf("bad schema: %s", text)
	}
	return compiler.MustCompile("urn:output")
}
