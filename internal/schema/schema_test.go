package schema_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/intentd/intentd/internal/schema"
)

func TestIsText(t *testing.T) {
	for doc, want := range map[string]bool{
		`{"type":"string","maxLength":9}`:                      true,
		`{"$ref":"#/$defs/a","$defs":{"a":{"type":"string"}}}`: true,
		`{"type":"string","format":"date"}`:                    false,
		`{"type":"string","const":"a"}`:                        false,
		`{"type":["string","null"]}`:                           false,
		`{}`:                                                   false,
	} {
		if got := compile(t, doc).IsText(); got != want {
			t.Errorf("%s: got %v", doc, got)
		}
	}
}

func TestArrange(t *testing.T) {
	wide := repeat(20, `"f%d":{}`)
	s := compile(t, `{"properties":{"b":{"items":{"properties":{"y":{},"x":{}}}},"a":{"properties":{`+wide+`}}}}`)
	const (
		text = `{"other":1,"a":{"z":0,"f19":0,"f2":0},"more":2,"b":[{"y":1},{"x":1,"y":2}]}`
		want = `{"b":[{"y":1},{"y":2,"x":1}],"a":{"f2":0,"f19":0,"z":0},"other":1,"more":2}`
	)
	v := parse(t, text)
	if got := s.Arrange(v).String(); got != want || v.String() != text {
		t.Errorf("got %s, and the original is now %s", got, v)
	}
}

func TestAValidAnswerCostsNoAllocation(t *testing.T) {
	// One line only: under the race detector, regexp's pool drops a share of its matchers.
	s, v := compile(t, invoiceSchema), parse(t, invoice(1, validLine))
	allocations := testing.AllocsPerRun(100, func() {
		if findings := s.Check(s.Arrange(v), "answer"); findings != nil {
			t.Fatal(findings)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestSplitDataURL(t *testing.T) {
	for text, want := range map[string]string{
		"data:image/png;base64,AAAA":                  "image/png AAAA true",
		"DATA:Application/PDF;name=a.pdf;base64,AA==": "application/pdf AA== true",
		"data:image/svg+xml;base64,AAAA":              "  false",
		"data:image/png,AAAA":                         "  false",
		"data:image/png;base64,":                      "  false",
		"data:image/png;base64,A!AA":                  "  false",
		"data:image/png;base64,AAA":                   "  false",
		"https://example.com/a.png":                   "  false",
	} {
		mediaType, content, ok := schema.SplitDataURL(text)
		if got := fmt.Sprintf("%s %s %v", mediaType, content, ok); got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

// repeat joins n copies of a pattern, which is given each one's index.
func repeat(n int, pattern string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(pattern, "%d", fmt.Sprint(i))
	}
	return strings.Join(copies, ",")
}

func nest(depth int, before, inside, after string) string {
	return strings.Repeat(before, depth) + inside + strings.Repeat(after, depth)
}

func wantOneFinding(t *testing.T, findings []schema.Finding, text string) {
	t.Helper()
	if len(findings) != 1 || !strings.Contains(findings[0].Message, text) {
		t.Errorf("want one finding with %q, got %.2000v", text, findings)
	}
}

func TestDeepTaggedUnionIsExplained(t *testing.T) {
	s := compile(t, `{"oneOf":[{"type":"number"},`+repeat(4, `{"type":"object","properties":{"of":{"$ref":"#"},"op":{"const":"op%d"}}}`)+`]}`)
	if findings := s.Check(parse(t, nest(199, `{"of":`, "1", `,"op":"op3"}`)), "answer"); findings != nil {
		t.Errorf("a valid value has findings: %v", findings)
	}
	wantOneFinding(t, s.Check(parse(t, nest(199, `{"of":`, "true", `,"op":"op3"}`)), "answer"), "of.of must be a number or an object, but it is true.")
}

func TestRunawayWorkFailsTheCheck(t *testing.T) {
	const lists = `{"anyOf":[{"type":"array","items":{"$ref":"#/$defs/a"}},{"type":"array","items":{"$ref":"#/$defs/a"},"minItems":1}]}`
	var doubling []string
	for i := range 60 {
		doubling = append(doubling, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	for name, c := range map[string]struct{ schema, value string }{
		"untagged":  {`{"$ref":"#/$defs/a","$defs":{"a":` + lists + `}}`, nest(200, "[", "1", "]")},
		"under not": {`{"not":{"$ref":"#/$defs/a"},"$defs":{"a":` + lists + `}}`, nest(200, "[", "1", "]")},
		"doubling":  {`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(doubling, ",") + `,"d60":{"type":"integer"}}}`, "1"},
	} {
		t.Run(name, func(t *testing.T) {
			wantOneFinding(t, compile(t, c.schema).Check(parse(t, c.value), "answer"), "could not be checked")
		})
	}
}

func TestAPatternThatTimesOutNeverPasses(t *testing.T) {
	const slow = `"^(?!x)(a|aa|a+a)+(?=b)\\1$"`
	text := `"` + strings.Repeat("a", 80) + `!"`
	for name, c := range map[string]struct{ schema, value string }{
		"under not": {`{"not":{"pattern":` + slow + `}}`, text},
		"as a name": {`{"patternProperties":{` + slow + `:false}}`, `{` + text + `:1}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantOneFinding(t, compile(t, c.schema).Check(parse(t, c.value), "answer"), "took too long")
		})
	}
}

func TestThousandsOfFindingsFromManyGoroutines(t *testing.T) {
	s, v := compile(t, invoiceSchema), parse(t, invoice(1000, wrongLine))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if findings := s.Check(v, "answer"); len(findings) != 3000 || findings[2999].Path != "/lines/999/unit" {
				t.Errorf("got %d findings", len(findings))
			}
		})
	}
	group.Wait()
}

func TestAHugeValueIsExplainedByItsFirstMistake(t *testing.T) {
	s := compile(t, `{"properties":{"rows":{"anyOf":[{"type":"null"},{"items":{"type":"string"}}]}}}`)
	findings := s.Check(parse(t, `{"rows":["a",`+repeat(150_000, "0")+`]}`), "input")
	if len(findings) != 2 || !strings.Contains(findings[0].Message, "too large to list") ||
		findings[1].Path != "/rows/1" || !strings.HasPrefix(findings[1].Message, "input.rows[1] must be text") {
		t.Errorf("got %.500v", findings)
	}
}

// Matching "the 20th level from the bottom is a" takes a million states, were they all worked out.
func TestShapeDoesNotBlowUp(t *testing.T) {
	var chain []string
	for i := range 20 {
		chain = append(chain, fmt.Sprintf(`"s%d":{"type":"object","additionalProperties":{"$ref":"#/$defs/s%d"}}`, i, i+1))
	}
	s := compile(t, `{"type":"object","additionalProperties":{"$ref":"#"},"properties":{"a":{"anyOf":[{"$ref":"#"},{"$ref":"#/$defs/s0"}]}},
		"$defs":{`+strings.Join(chain, ",")+`,"s20":{"type":"null"}}}`)
	if got := s.Shape().Field("a").Shape.Types; got != schema.Object {
		t.Errorf("the first level is %s", got)
	}
	agree(t, s, parse(t, nest(21, `{"a":`, "null", "}")), true)
}

func TestASchemaPastTheLimitIsRefused(t *testing.T) {
	_, problems := schema.Compile(parse(t, `{"anyOf":[`+repeat(20_000, "{}")+`]}`), schema.Source{})
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "more than 20000 parts") {
		t.Errorf("got %v", problems)
	}
}
