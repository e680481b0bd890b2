package reply_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/internal/schema"
)

// schemas are those that testdata/siblings.txt names. The object is open and
// all optional, so that reading alone stands between a bad reply and a pass.
var schemas = map[string]string{
	"object":   `{"type":"object","properties":{"a":{"type":"integer"}}}`,
	"feature":  `{"type":"object","properties":{"type":{"type":"string"},"properties":{"type":"object"}}}`,
	"map":      `{"type":"object","additionalProperties":{"type":"string"}}`,
	"strings":  `{"type":"array","items":{"type":"string"}}`,
	"integers": `{"type":"array","items":{"type":"integer"}}`,
	"enum":     `{"enum":["billing","other"]}`,
	"integer":  `{"type":"integer"}`,
}

func compile(tb testing.TB, text string) (*schema.Schema, reply.Want) {
	tb.Helper()
	doc, err := jsonval.Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	s, problems := schema.Compile(doc, schema.Source{})
	if s == nil {
		tb.Fatal(problems)
	}
	return s, reply.Want{Types: s.Shape().Types, Schema: s.Document(), Shape: s.Shape()}
}

func lines(tb testing.TB, path string) []string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func TestMessyReplies(t *testing.T) {
	for _, line := range lines(t, "testdata/replies.jsonl") {
		var c struct {
			ID, Reply, Want string
			Schema, Value   jsonval.Value
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.ID, func(t *testing.T) {
			s, want := compile(t, c.Schema.String())
			got, _, problem := reply.Read(c.Reply, want)
			passed := problem == nil && s.Check(got, "answer") == nil
			if passed != (c.Want == "pass") || passed && got.String() != c.Value.String() {
				t.Errorf("Read(%q) = %s, %+v; want %s %s", c.Reply, got, problem, c.Want, c.Value)
			}
		})
	}
}

type sibling struct{ name, schema, reply, want string }

func siblings(tb testing.TB) (cases []sibling) {
	var kind, schemaName string
	for i, line := range lines(tb, "testdata/siblings.txt") {
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			kind, schemaName, _ = strings.Cut(heading, " ")
		} else if line != "" && line[0] != '#' {
			escaped, want, _ := strings.Cut(line, " => ")
			text, err := strconv.Unquote(`"` + strings.ReplaceAll(escaped, `"`, `\x22`) + `"`)
			if err != nil {
				tb.Fatalf("line %d: %v", i+1, err)
			}
			cases = append(cases, sibling{fmt.Sprintf("%s:%d", kind, i+1), schemas[schemaName], text, want})
		}
	}
	return cases
}

func TestSiblings(t *testing.T) {
	for _, c := range siblings(t) {
		t.Run(c.name, func(t *testing.T) {
			_, want := compile(t, c.schema)
			got, _, problem := reply.Read(c.reply, want)
			var right bool
			if message, fails := strings.CutPrefix(c.want, "fail: "); fails {
				right = problem != nil && strings.Contains(problem.Message, message) &&
					problem.Empty == (message == "is empty" || message == "reasoning but no answer")
			} else {
				value, err := jsonval.Parse(c.want)
				right = err == nil && problem == nil && got.String() == value.String()
			}
			if !right {
				t.Errorf("Read(%q) = %s, %+v; want %s", c.reply, got, problem, c.want)
			}
		})
	}
}

func TestEveryRepairLeavesAWarning(t *testing.T) {
	_, want := compile(t, schemas["object"])
	for text, warnings := range map[string][]string{
		" {\"a\":1}\n":                nil,
		"\ufeff{\"a\":1}":             nil,
		"<think>x</think>{\"a\":1}":   {"The reply's reasoning block was left out."},
		"```json\n{\"a\":1}\n```":     {"The reply's code fence was left out."},
		"Here: {\"a\":1}":             {"Text around the reply's JSON value was left out."},
		"{\"a\":1}}":                  {"Text around the reply's JSON value was left out."},
		"{\"a\":1}{\"a\":1}":          {"The reply gave the same answer more than once."},
		"{\"a\":1, // one\n}":         {"A comment in the reply's JSON was left out.", "A trailing comma in the reply's JSON was left out."},
		"{\"a\":\"two\nlines\"}":      {"A raw line break or tab in a string of the reply was kept as written."},
		"{\"a\":0,}</think>{\"a\":1}": {"The reply's reasoning block was left out."},
	} {
		_, got, problem := reply.Read(text, want)
		if diff := cmp.Diff(warnings, got); diff != "" || problem != nil {
			t.Errorf("Read(%q): problem %+v, warnings (-want +got):\n%s", text, problem, diff)
		}
	}
}

func TestProblemsSayWhereAndWhat(t *testing.T) {
	for text, want := range map[string]reply.Problem{
		`{"rows":[1,{"n":NaN}]}`: {Path: "/rows/1/n", Message: "The reply is not usable JSON at rows[1].n: it breaks JSON syntax where it reads `NaN}]}`. " +
			"Send valid JSON: names and strings in double quotes, quotes inside strings escaped, one comma between entries, and no bare words but true, false and null."},
		`{"n":1e1000000000}`:                                        {Path: "/n", Message: "The reply is not usable JSON at n: a number is past the limit of 400 digits or an exponent of 400. Send a number of ordinary size."},
		strings.Repeat("{}", 10_001):                                {Message: "The reply is past the limit of 10000 separate pieces of JSON. Send exactly one JSON value and nothing else."},
		strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000): {Message: "The reply is not usable JSON: it is nested deeper than the limit of 200 levels. Send a flatter value."},
	} {
		_, _, got := reply.Read(text, reply.Want{Types: schema.Object})
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("Read(%.40q) (-want +got):\n%s", text, diff)
		}
	}
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff  Hello.\n":                                          "Hello.",
		"<think>Hm.</think>\n\nHello.":                              "Hello.",
		"<Thinking>a</thinking>[THINK]b[/THINK]Hi":                  "Hi",
		"<think>Hm, maybe hello":                                    "",
		"Our [Think](https://example.com) range.":                   "Our [Think](https://example.com) range.",
		"<think_never_used_51bce>Hm.</think_never_used_51bce>Hi":    "Hi",
		"Thinking...\nHm.\n...done thinking.\n\nHi":                 "Hi",
		"<details type=\"reasoning\" done=\"true\">Hm.</details>Hi": "Hi",
		"<details><summary>More</summary>Hi</details>":              "<details><summary>More</summary>Hi</details>",
		"Use <think>this</think> tag.":                              "Use <think>this</think> tag.",
		"It printed </think> twice.":                                "It printed </think> twice.",
		"<analysis>Sales fell.</analysis>":                          "<analysis>Sales fell.</analysis>",
		"He is lying.</think>Dear Sam.":                             "Dear Sam.",
		"He is lying </think> Dear Sam.":                            "Dear Sam.",
		"Say `no`.\n```\nx\n```\n[/THINK]\nDear Sam.":               "Dear Sam.",
		"He is lying.\n</think>":                                    "",
		"<think>a</think>He is lying.</think>Dear Sam.":             "Dear Sam.",
		"<|channel>thought\nHe is lying.<channel|>Dear Sam.":        "Dear Sam.",
		"<|start|>assistant<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>": "Hi",
		"<|begin_of_thought|>Hm.<|end_of_thought|>\n<|begin_of_solution|>Hi<|end_of_solution|>":                               "Hi",
		"Hm.\n[BEGIN FINAL RESPONSE]\nHi\n[END FINAL RESPONSE]<|end|>":                                                        "Hi",
		"Here is my thought process: Hm. Here is my response: Hi":                                                             "Hi",
		"analysisHm.assistantfinalHi":                           "Hi",
		"Dear Sam.\n<think>He is lying.</think>":                "Dear Sam.",
		"Dear Sam <think> he is [really] lying </think>thanks.": "Dear Sam thanks.",
		"Dear Sam.\n<think>He is":                               "",
		"Write `<think>a b</think>` or \"</think>\".":           "Write `<think>a b</think>` or \"</think>\".",
		"So:\n```\n<think>a b</think>\n```":                     "So:\n```\n<think>a b</think>\n```",
		"It goes between <think> and </think> tags.":            "It goes between <think> and </think> tags.",
		"[Thoughts] Prices are high. «Stop»":                    "[Thoughts] Prices are high. «Stop»",
		`{"log":"Hm.</think>Hi"}`:                               `{"log":"Hm.</think>Hi"}`,
		"<review><reasoning>It is late.</reasoning></review>":   "<review><reasoning>It is late.</reasoning></review>",
		"[ANALYSIS] Sales fell. [End of analysis] Bye.":         "[ANALYSIS] Sales fell. [End of analysis] Bye.",
		"Ann: [thinking] Well...":                               "Ann: [thinking] Well...",
		"[thinking]Hm.[/thinking]Hi":                            "Hi",
		"Return a List<Thought>.":                               "Return a List<Thought>.",
		"<|startofthought|>Hm.<|endofthought|>Hi":               "Hi",
		"<thinkingProcess\n>Hm.</thinkingProcess>Hi":            "Hi",
		"{think}Hm.{/think}Hi {reasoning}":                      "Hi {reasoning}",
		"Hm.</analysis>Hi":                                      "Hi",
		"<reason>Out of stock.</reason>":                        "<reason>Out of stock.</reason>",
		"```go\nx := 1\n```":                                    "```go\nx := 1\n```",
	} {
		if got := reply.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCleanJSONCostsOnlyItsParse(t *testing.T) {
	_, want := compile(t, schemas["object"])
	const text = `{"a":1,"type":"order","lines":[1,2]}`
	parse := testing.AllocsPerRun(1000, func() { _, _ = jsonval.Parse(text) })
	// The parser's pool drops entries at random under the race detector.
	if read := testing.AllocsPerRun(1000, func() { reply.Read(text, want) }); read > parse+1 {
		t.Errorf("Read makes %v allocations, Parse %v", read, parse)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range siblings(f) {
		f.Add(c.reply, uint8(schema.Object))
		f.Add(c.reply, uint8(schema.AnyType))
	}
	f.Fuzz(func(t *testing.T, text string, types uint8) {
		want := reply.Want{Types: schema.Types(types) & schema.AnyType}
		if answer := reply.Text(text); len(answer) > len(text) {
			t.Fatalf("Text made up %q", answer)
		}
		value, repairs, problem := reply.Read(text, want)
		if problem != nil {
			if problem.Message == "" || len(problem.Message) > 600 {
				t.Fatalf("message %q", problem.Message)
			}
			return
		}
		if clean, err := jsonval.Parse(text); err == nil && (!clean.Equal(value) || repairs != nil) {
			t.Fatalf("clean JSON was read as %s with %q", value, repairs)
		}
		clean := value.String()
		if _, _, problem := reply.Read(clean, want); problem != nil {
			return // spelled anew, a control character may look like a lost backslash
		}
		if again, _, problem := reply.Read("<think>{\"draft\":1}</think>\n```json\n"+clean+"\n```", want); problem != nil || !again.Equal(value) {
			t.Fatalf("%s in packaging was read as %s, %+v", clean, again, problem)
		}
		if value.Kind() >= jsonval.Array {
			if part, _, problem := reply.Read(clean[:len(clean)-1], want); problem == nil {
				t.Fatalf("%s less its last bracket was read as %s", clean, part)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	_, want := compile(b, schemas["object"])
	const small = `{"contact":"Dana","sku":"A-1192","quantity":40}`
	invoice := `{"lines":[` + strings.Repeat(small+",", 19) + small + `]}`
	for _, c := range []struct{ name, text string }{
		{"small", small},
		{"invoice", invoice},
		{"packaged", "<think>Twenty lines.</think>Here it is:\n```json\n" + invoice + "\n```"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				reply.Read(c.text, want)
			}
		})
	}
}

// BenchmarkHostile shows that time is linear: a pattern's speed is the same at both sizes.
func BenchmarkHostile(b *testing.B) {
	_, want := compile(b, schemas["object"])
	for _, pattern := range []string{
		"[", "{", "}", "[]", "{}", "[x", "{x ", "[1 2]", `{"`, `"`, "\"a\n", "<", "<a", "<think>", "</think>", "{\"a\"\n</think>",
		"[/*", "{}/*", "{} ", `":{}`, "{a:b ", "{a:b}", "`", "[1,", "```1", "{x}\u00a0", "1\n", "[-",
		"[Thoughts]", "<stepsstepsstepsx>", "a <think> b ", "<think></think>", "{</think>", "x<think>y</think>", "◁", `"\nu \te`,
	} {
		for _, size := range []int{1 << 20, 16 << 20} {
			b.Run(fmt.Sprintf("%q/%dMiB", pattern, size>>20), func(b *testing.B) {
				text := strings.Repeat(pattern, size/len(pattern))
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					reply.Read(text, want)
					reply.Text(text)
				}
			})
		}
	}
}
