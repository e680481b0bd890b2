package parse_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/spec"
)

func intent(t *testing.T, name, source string) *intentfile.Intent {
	t.Helper()
	got, problems := parse.Intent(name, []byte(source))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return got
}

func written(span intentfile.Span) string { return span.File.Text[span.Start:span.End] }

func text(value string) intentfile.Text { return intentfile.Text{Value: value} }

func data(t *testing.T, json string) *intentfile.Data {
	t.Helper()
	value, err := jsonval.Parse(json)
	if err != nil {
		t.Fatal(err)
	}
	return &intentfile.Data{Value: value}
}

var ignorePlaces = cmp.Options{
	cmpopts.IgnoreTypes(intentfile.Span{}, map[string]intentfile.Span{}),
	cmpopts.IgnoreFields(intentfile.Text{}, "Quote"),
	cmpopts.IgnoreFields(intentfile.Data{}, "Locate"),
}

func TestEveryKeyOfAnIntent(t *testing.T) {
	got := intent(t, "a.yaml", string(readFile(t, "testdata/valid/every-key.yaml")))
	limit := intentfile.Rule{Name: text("within-limit"), Rule: text("!large"), Message: text("More than ${context.max_quantity} needs approval."), OnFail: spec.Review}
	merged := limit
	merged.Name, merged.When, merged.Each = text("each-line"), text("has(output.lines)"), text("output.lines")
	want := &intentfile.Intent{
		Description: "Turn a customer's email into an order line.",
		Models:      []intentfile.Text{text("default"), text("local/qwen")},
		Params:      spec.Params{Temperature: new(0.2), TopP: new(0.9), ReasoningEffort: "low"},
		Include:     []intentfile.Text{text("_house.yaml")},
		Locale:      "en-GB",
		Context:     data(t, `{"type":"object","properties":{"max_quantity":{"type":"integer"}},"required":["max_quantity"],"additionalProperties":false}`),
		System:      []intentfile.Text{text("You work on the order desk.")},
		Prompt:      text("Extract the purchase request from this email.\n${input.email}\n"),
		History:     text("${input.turns}"),
		Let:         []intentfile.Let{{Name: text("large"), Expr: text("output.quantity > context.max_quantity")}},
		Adjust: []intentfile.Adjustment{
			{When: text("has(output.sku)"), Reason: text("Spaces carry no meaning."), Set: []intentfile.Assignment{
				{Path: text("sku"), Template: new(text("${output.sku.trim()}")), Literal: *data(t, `"${output.sku.trim()}"`)},
				{Path: text("quantity"), Literal: *data(t, `1`)},
			}},
			{Each: text("output.lines"), Set: []intentfile.Assignment{{Path: text("sku"), Template: new(text("none")), Literal: *data(t, `"none"`)}}},
		},
		Rules: []intentfile.Rule{limit, merged},
		Validators: []intentfile.Validator{
			{Name: text("sku-in-stock"), OnFail: spec.Retry},
			{Name: text("known-contact"), With: data(t, `{"list":"customers"}`).Value, OnFail: spec.Warn},
		},
		Judge:    intentfile.Judge{Mode: spec.Always, Criteria: text("The quantity is the one asked for."), Models: []intentfile.Text{text("fast")}, PassUnreadable: true},
		Limits:   spec.Limits{Attempts: 3, ModelCalls: 6, Time: 90 * time.Second, RequestTime: 20 * time.Second, OutputTokens: 500, Tokens: 9000, CostUSD: 0.05},
		Cache:    24 * time.Hour,
		Fallback: data(t, `{"sku":"A-0000","quantity":1}`),
		Examples: []intentfile.Example{{Input: *data(t, `{"email":"Two of A-0007 please.","zip":"10115"}`), Output: *data(t, `{"sku":"A-0007","quantity":2}`)}},
		Tests: []intentfile.Test{{
			Name: text("every kind of reply"), Now: time.Date(2026, 10, 1, 9, 0, 0, 0, time.UTC), Judge: true,
			Input: data(t, `{"email":"40 x A-1192","zip":"01067"}`), Context: data(t, `{"max_quantity":100}`),
			Replies: []intentfile.Reply{
				{Kind: intentfile.Answer, Answer: *data(t, `{"sku":"A-1129","quantity":40}`), Findings: []intentfile.StandIn{{Validator: text("sku-in-stock"), Messages: []string{"Sold out."}}}},
				{Kind: intentfile.RawText},
				{Kind: intentfile.CutOff, Text: `{"sku": "A-`},
				{Kind: intentfile.Verdict, Problems: []string{}},
				{Kind: intentfile.Refusal, Text: "I cannot help with that."},
				{Kind: intentfile.ProviderError, Text: "the service is down"},
			},
			Expect: intentfile.Expectation{
				Outcome: spec.Failed, Attempts: new(2), ModelCalls: new(6), Failed: []intentfile.Text{},
				Output: data(t, `{"sku":"A-1192"}`), That: []intentfile.Text{text("output.quantity == 40")},
			},
		}, {InputFile: text("order.json"), Expect: intentfile.Expectation{Outcome: spec.Passed}}},
	}
	if diff := cmp.Diff(want, got, ignorePlaces, cmpopts.IgnoreFields(intentfile.Intent{}, "Input", "Output")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryKeyOfTheConfig(t *testing.T) {
	got, problems := parse.Config("intentd.yaml", readFile(t, "testdata/valid/intentd.yaml"))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	want := &spec.Config{
		Intents: "intents",
		Providers: map[string]spec.Provider{
			"local":  {Kind: "openai", BaseURL: "http://127.0.0.1:8080/v1", APIKeyEnv: "LOCAL_KEY", MaxConcurrent: 8, RequestsPerMinute: 60},
			"ollama": {Kind: "ollama", MaxConcurrent: 1, ContextTokens: 16384},
			"openrouter": {
				Kind: "openrouter", SchemaMode: spec.SchemaJSON, HeadersEnv: map[string]string{"X-Team": "TEAM_NAME"},
				ExtraBody: []byte(`{"top_k":40,"provider":{"order":["groq"],"allow_fallbacks":false}}`),
			},
		},
		Models:    map[string][]string{"default": {"anthropic/claude-haiku-5-5", "local/qwen"}, "fast": {"local/qwen"}},
		Prices:    map[string]spec.Price{"anthropic/claude-haiku-5-5": {Input: 1, Output: 5, CachedInput: new(0.1), CacheWrite: new(2.0)}},
		JudgeMode: spec.OnRequest, JudgeModels: []string{"default"},
		Limits: spec.Limits{Attempts: 3}, Ceilings: spec.Limits{ModelCalls: 20},
		Timezone:      time.FixedZone("Europe/Berlin", 0),
		AppValidators: []string{"sku-in-stock", "known-contact"},
		Validators:    map[string]spec.RemoteValidator{"vat-number": {URL: "http://127.0.0.1:9000/vat", TokenEnv: "VAT_TOKEN", Timeout: 2 * time.Second}},
		Webhooks:      []spec.Webhook{{URL: "https://shop.example/hooks", SecretEnv: "HOOK_SECRET", Intents: spec.Scope{"orders/*"}}},
		Tokens: []spec.Token{
			{Name: "checkout", SecretEnv: "CHECKOUT_TOKEN", Intents: spec.Scope{"orders/*", "refund"}, Budget: spec.Budget{USD: 50, Per: spec.Day}},
			{Name: "desk", SecretFile: "secrets/desk", Intents: spec.Scope{"orders/*"}, May: []spec.Permission{spec.MayReview, spec.MayOperate}},
		},
		Cache: spec.CacheStore{MaxBytes: 64 << 20, RedisURLEnv: "REDIS_URL"},
	}
	if diff := cmp.Diff(want, got, cmp.Transformer("name", (*time.Location).String)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if empty, problems := parse.Config("intentd.yaml", []byte("# all commented out\n")); empty == nil || len(problems) > 0 {
		t.Errorf("an empty config gave %v, %v", empty, problems)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := string(readFile(t, "testdata/valid/every-key.yaml"))
	want := intent(t, "a.yaml", clean)
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return encoded
	}
	for name, source := range map[string]string{
		"BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"document markers": "---\n" + clean + "# the end\n...\n",
	} {
		if diff := cmp.Diff(want, intent(t, "a.yaml", source), ignorePlaces); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestTextKnowsWhereItWasWritten(t *testing.T) {
	for name, source := range map[string]string{
		"plain.yaml":          "prompt: Café HERE now # comment HERE",
		"plain-lines.yaml":    "prompt:\n  one\n\n  two HERE\n  three",
		"single.yaml":         "prompt: 'it''s\n  HERE'",
		"double.yaml":         `prompt: "a\tb \"c\" \u00e9\` + "\n  HERE\"",
		"literal.yaml":        "prompt: |+2 # comment\n    # one\n  two HERE\n\n",
		"folded.yaml":         "prompt: >-\n  one\n  two\n\n    HERE\n",
		"anchor-and-tag.yaml": "prompt: &p !!str # comment\n  'one HERE'",
		"alias.yaml":          "system: &p |\n  one HERE\nprompt: *p",
		"merge.yaml":          "<<: {prompt: \"one HERE\"}",
		"flow.yaml":           "{description: 日本語 😀, prompt: one HERE}",
		"question-marks.yaml": "{description: Why?, prompt: Who? HERE}",
		"line-separator.yaml": "description: \"a\u2028b\u0085c\"\nprompt: one HERE",
		"escapes.json":        "{\n\t\"description\": \"\\ud83d\\ude00\",\n\t\"prompt\": \"a\\/b\\n\\u00e9 HERE\"\n}",
	} {
		t.Run(name, func(t *testing.T) {
			prompt := intent(t, name, source).Prompt
			at := strings.Index(prompt.Value, "HERE")
			if got := prompt.Range(at, at+len("HERE")); got.Start != strings.Index(source, "HERE") || written(got) != "HERE" {
				t.Errorf("got %q at %d", written(got), got.Start)
			}
		})
	}
}

func TestHarmlessCommentsAndShortPrompts(t *testing.T) {
	for _, source := range []string{
		"prompt: Which team should read this message?",
		"prompt: 'Summarise: ${input}'",
		"prompt: ${input}",
		"prompt: 要約して",
		"system: Translate into French.\nprompt: Here is the text ${input}",
		"prompt: Is this C# or F#? # a comment\nlimits:\n  attempts: 3 #tries\noutput: string #plain",
		"prompt: |\n  Find order #12.\n",
	} {
		intent(t, "a.yaml", source)
	}
}

func TestMisreadTextIsStillChecked(t *testing.T) {
	got, _ := parse.Intent("a.yaml", readFile(t, "testdata/broken/intent/many-problems.yaml"))
	want := []intentfile.Rule{
		{Rule: text("output.a ? true : false"), Message: text("got: ${output.a}"), OnFail: spec.Retry},
		{Rule: text("! output.ok"), Message: text("See #2"), OnFail: spec.Retry},
	}
	if diff := cmp.Diff(want, got.Rules, ignorePlaces); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if properties := got.Output.Value.Get("properties"); !properties.Equal(data(t, `{"sku":{},"note":{"type":"string"}}`).Value) {
		t.Errorf("a schema with one unknown type gave %s", properties)
	}
}

func TestASlipOnAnyLineHidesNothing(t *testing.T) {
	source := strings.TrimSuffix(string(readFile(t, "testdata/valid/every-key.yaml")), "---\n")
	lines := strings.SplitAfter(source, "\n")
	for name, slip := range map[string]struct{ pattern, with string }{
		"one space more": {`^ *`, "$0 "},
		"one space less": {`^ `, ""},
		"tab":            {`^ +`, "\t"},
		"no colon":       {`^([ -]*\w+):`, "$1"},
		"no space":       {`^([ -]*\w+): `, "$1:"},
	} {
		pattern := regexp.MustCompile(slip.pattern)
		for i, line := range lines[:len(lines)-1] {
			slipped := slices.Clone(lines)
			slipped[i] = pattern.ReplaceAllString(line, slip.with)
			_, problems := parse.Intent("a.yaml", []byte(strings.Join(slipped, "")+"last_key: 1\n"))
			if !strings.Contains(problems.Error(), "unknown key `last_key`") {
				t.Errorf("%s on line %d hides the last line's problem:\n%s", name, i+1, problems.Error())
			}
		}
	}
}

// A file may be read while it is being written.
func TestEveryPrefixIsReadOrExplained(t *testing.T) {
	source := readFile(t, "testdata/valid/every-key.yaml")
	for size := range source {
		if got, problems := parse.Intent("a.yaml", source[:size]); !problems.HasErrors() && (got == nil || got.Prompt.Value == "") {
			t.Fatalf("the first %d bytes gave neither an intent nor an error", size)
		}
	}
}

func TestLimitsAreNamed(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	var unknownKeys strings.Builder
	for i := range 500 {
		fmt.Fprintf(&unknownKeys, "key%d: 1\n", i)
	}
	for _, c := range []struct{ name, source, want string }{
		{"a.yaml", strings.Repeat("#", parse.MaxFileBytes+1), "limit of 1 MiB"},
		{"a.yaml", "fallback: " + nested(201), "limit of 200 levels"},
		{"a.yaml", "fallback: " + nested(100_000), "limit of 200 levels"},
		{"a.yaml", "a: &a " + nested(150) + "\nb: " + strings.Replace(nested(150), "[]", "[*a]", 1), "limit of 200 levels"},
		{"a.yaml", "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 400) + "]", "limit of 32 MiB"},
		{"a.json", `{"fallback":` + nested(201) + "}", "limit of 200 levels"},
		{"a.json", `{"fallback":[` + strings.Repeat("1,", 100_000) + "1]}", "limit of 100,000 keys and values"},
		{"a.yaml", unknownKeys.String(), "more than 100 problems"},
	} {
		if _, problems := parse.Intent(c.name, []byte(c.source)); !strings.Contains(problems.Error(), c.want) {
			t.Errorf("want %q, got %.200s", c.want, problems.Error())
		}
	}
}

func BenchmarkIntent(b *testing.B) {
	source := readFile(b, "testdata/valid/every-key.yaml")
	b.ReportAllocs()
	for b.Loop() {
		if _, problems := parse.Intent("a.yaml", source); len(problems) > 0 {
			b.Fatal(problems)
		}
	}
}
