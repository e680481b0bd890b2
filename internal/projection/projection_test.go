package projection_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/internal/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var dialects = []string{"openai", "compatible", "anthropic", "gemini"}

func parse(tb testing.TB, text string) jsonval.Value {
	tb.Helper()
	v, err := jsonval.Parse(text)
	if err != nil {
		tb.Fatalf("%s: %v", text, err)
	}
	return v
}

func compile(tb testing.TB, text string) *schema.Schema {
	tb.Helper()
	s, problems := schema.Compile(parse(tb, text), schema.Source{})
	if s == nil {
		tb.Fatalf("%s: %v", text, problems)
	}
	return s
}

// Each testdata/NAME.json has a schema and valid values, and NAME.golden what each dialect makes of them.
func TestGolden(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.json")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			c := parse(t, string(data))
			s, valid := compile(t, c.Get("schema").String()), c.Get("valid").Items()
			for _, v := range valid {
				if findings := s.Check(v, "answer"); findings != nil {
					t.Fatalf("%s is not valid: %v", v, findings)
				}
			}
			var got strings.Builder
			for _, dialect := range dialects {
				p := projection.New(s, dialect)
				verify(t, dialect, p, dialect, valid)
				if p.Native == nil {
					fmt.Fprintf(&got, "== %s, by the prompt: %s\n", dialect, p.Reason)
					continue
				}
				fmt.Fprintf(&got, "== %s\n%s\n", dialect, p.Native)
				for _, v := range valid {
					fmt.Fprintf(&got, "writes %s\n", p.Apply(v))
				}
			}
			golden := strings.TrimSuffix(path, ".json") + ".golden"
			if *update {
				if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestWhatThePromptShows(t *testing.T) {
	s := compile(t, `{"type":"array","items":{"type":"string"}}`)
	for dialect, want := range map[string]string{
		"":           s.Document().String(),
		"unheard-of": s.Document().String(),
		"openai":     "",
		"compatible": string(projection.New(s, "compatible").Native),
	} {
		if p := projection.New(s, dialect); p.InPrompt != want || p.Reason != "" {
			t.Errorf("%q shows %q with reason %q, want %q", dialect, p.InPrompt, p.Reason, want)
		}
	}
}

func fields(count int, schema string) string {
	var members []string
	for i := range count {
		members = append(members, fmt.Sprintf(`"f%d":%s`, i, schema))
	}
	return `{"type":"object","properties":{` + strings.Join(members, ",") + `}}`
}

func enum(count, width int) string {
	var members []string
	for i := range count {
		members = append(members, fmt.Sprintf(`"%0*d"`, width, i))
	}
	return `{"enum":[` + strings.Join(members, ",") + `]}`
}

func nested(depth int) string {
	return strings.Repeat(`{"type":"object","properties":{"a":`, depth) + `{"type":"string"}` + strings.Repeat("}}", depth)
}

// doubling returns a small schema that has 2^depth parts once written out.
func doubling(depth int) string {
	definitions := []string{fmt.Sprintf(`"d%d":{"type":"string"}`, depth)}
	for i := range depth {
		definitions = append(definitions, fmt.Sprintf(`"d%d":%s`, i, fields(2, fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1))))
	}
	return `{"$ref":"#/$defs/d0","$defs":{` + strings.Join(definitions, ",") + `}}`
}

func TestWhatGoesByThePrompt(t *testing.T) {
	const text, either = `{"type":"string"}`, `{"anyOf":[{"minLength":1},{"maxLength":9}]}`
	for _, c := range []struct{ dialect, schema, reason string }{ // no reason: it goes natively
		{"openai", fields(1, `{"type":"object"}`), "`f0` is a map"},
		{"openai", fields(1, `{}`), "`f0` may be any value"},
		{"gemini", fields(1, `{"properties":{"a":`+text+`}}`), "`f0` has no `type`"},
		{"openai", `{"type":"array"}`, "`[]` may be any value"},
		{"openai", `{"type":"object","additionalProperties":false}`, ""},
		{"openai", `{"properties":{"a":` + text + `},"additionalProperties":true}`, "the answer is a map"},
		{"openai", `{"properties":{"a":` + text + `},"minProperties":2}`, "the answer is a map"},
		{"openai", `{"properties":{"a":` + text + `},"required":["b"]}`, "`b` may be any value"},
		{"openai", `{"properties":{"a":` + text + `},"patternProperties":{"^x":` + text + `}}`, "named by a pattern"},
		{"openai", `{"properties":{"a":` + text + `},"if":{"required":["a"]},"then":{"required":["b"]}}`, "the `if` of the answer"},
		{"openai", `{"properties":{"a":` + text + `},"dependentRequired":{"a":["b"]}}`, "`dependentRequired`"},
		{"openai", `{"type":"array","prefixItems":[` + text + `]}`, "each position"},
		{"openai", `{"const":{"a":1}}`, "a given list or object"},
		{"openai", `{"enum":["5\" nail"]}`, "with a quote"},
		{"compatible", `{"properties":{"$ref":` + text + `}}`, "a field named `$ref`"},
		{"compatible", `{"properties":{"a":{"type":["string","null"]}}}`, "`a` is optional and may also be null"},
		{"openai", `{"type":"null"}`, "no answer can fit"},
		{"openai", `{"$ref":"https://json-schema.org/draft/2020-12/schema"}`, "a JSON Schema as the answer"},
		{"openai", `{"anyOf":[` + fields(1, text) + `,{"properties":{"f0":{"type":"null"}},"required":["f0"]}]}`, "look alike"},
		{"openai", nested(10), ""},
		{"openai", nested(11), "11 levels of nesting"},
		{"openai", fields(5001, text), "5001 fields"},
		{"openai", enum(1000, 4), ""},
		{"openai", enum(1001, 4), "1001 enum values"},
		{"openai", enum(251, 60), "one long enum"},
		{"openai", enum(200, 601), "characters of names"},
		{"anthropic", fields(24, text), ""},
		{"anthropic", fields(25, text), "25 optional fields"},
		{"anthropic", fields(17, `{"type":["string","null"]}`), "17 places"},
		{"gemini", enum(90, 4), "90 values in one enum"},
		{"gemini", doubling(40), "too large"},
		{"gemini", `{"type":"string","allOf":[` + strings.Repeat(either+",", 40) + either + `]}`, "too large"},
	} {
		s := compile(t, c.schema)
		p := projection.New(s, c.dialect)
		native := c.reason == ""
		if native != (p.Native != nil) || !strings.Contains(p.Reason, c.reason) || !native && p.InPrompt != s.Document().String() {
			t.Errorf("%s, %.200s: reason %q, want %q", c.dialect, c.schema, p.Reason, c.reason)
		}
	}
}

func TestPatterns(t *testing.T) {
	const all, hosted, none = "openai compatible anthropic", "openai anthropic", ""
	for pattern, want := range map[string]string{
		`^A-[0-9]{4}$`:       all,
		`^(ab|cd)+\.[a-z]*$`: all,
		`^A-\d{4}$`:          hosted,
		`^.+$`:               hosted,
		`^[^,]+$`:            hosted,
		`^[ -~]+$`:           hosted,
		`^[a\-z]$`:           hosted,
		`^a]b$`:              hosted,
		`^a{b$`:              hosted,
		`^(a*)*$`:            hosted,
		`^(?:a|bc)$`:         hosted,
		`A-[0-9]{4}`:         none,
		`^a|b$`:              none,
		`^a$|^b$`:            none,
		`^a\$`:               none,
		`^a\b$`:              none,
		`^(?i)a$`:            none,
		`^a+?$`:              none,
		`^\p{L}+$`:           none,
		`^a{1,500}$`:         none,
		`^(a{20}){20}$`:      none,
	} {
		s := compile(t, `{"type":"string","pattern":`+jsonval.NewString(pattern).String()+`}`)
		var kept []string
		for _, dialect := range dialects {
			wire := parse(t, string(projection.New(s, dialect).Native)).Get("properties").Get("value")
			if wire.Get("pattern").Text() == pattern {
				kept = append(kept, dialect)
			} else if !strings.Contains(wire.Get("description").Text(), pattern) {
				t.Errorf("%s loses %s", dialect, pattern)
			}
		}
		if got := strings.Join(kept, " "); got != want {
			t.Errorf("%s is kept by %q, want %q", pattern, got, want)
		}
	}
}

const order = `{"type":"object","required":["sku"],"properties":{
	"sku":{"type":"string"},"note":{"type":"string"},"due":{"type":["string","null"]},
	"lines":{"type":"array","items":{"type":"object","properties":{"a/b":{"enum":["Box","mg","Mg"]},"n":{"type":"integer"}}}}}}`

func TestUndo(t *testing.T) {
	const list = `{"type":"array","items":{"type":"string"}}`
	const tagged = `{"oneOf":[
		{"properties":{"kind":{"const":"a"},"x":{"type":"string"}},"required":["kind"]},
		{"properties":{"kind":{"const":"b"},"x":{"type":["string","null"]}},"required":["kind","x"]},
		{"properties":{"kind":{"const":"c"}},"required":["kind"]}]}`
	const deep = `{"anyOf":[
		{"properties":{"a":{"type":"object","properties":{"k":{"const":"Up"}}}}},
		{"properties":{"a":{"type":"object","properties":{"k":{"const":"up"}}},"b":{"type":"string"}}}]}`
	for _, c := range []struct {
		name, dialect, schema, answer, want string
		recased                             []projection.Recased
	}{
		{"our nulls go", "openai", order, `{"sku":"A","note":null,"lines":[{"n":1},{"n":null}]}`, `{"sku":"A","lines":[{"n":1},{}]}`, nil},
		{"other nulls stay", "openai", order, `{"sku":null,"due":null,"x":null,"lines":[null]}`, "", nil},
		{"the marker goes", "openai", order, `{"due":{"leave_out":true}}`, `{}`, nil},
		{"a misplaced marker stays", "openai", order, `{"note":{"leave_out":true},"due":{"leave_out":false}}`, "", nil},
		{"no nulls were allowed", "gemini", order, `{"note":null}`, "", nil},
		{"nothing was done", "", order, `{"note":null}`, "", nil},
		{"a wrong type", "openai", order, `[{"note":null}]`, "", nil},
		{"our null in a union", "openai", tagged, `{"value":{"kind":"a","x":null}}`, `{"kind":"a"}`, nil},
		{"a real null in a union", "openai", tagged, `{"kind":"b","x":null}`, "", nil},
		{"another branch's field", "openai", tagged, `{"kind":"c","x":null}`, "", nil},
		{"wrapped", "openai", list, `{"value":["a"]}`, `["a"]`, nil},
		{"bare", "openai", list, `["a"]`, "", nil},
		{"more than the wrapper", "openai", list, `{"value":["a"],"more":["b"]}`, "", nil},
		{"never wrapped", "openai", order, `{"value":{"sku":"A"}}`, "", nil},
		{"one member matches", "anthropic", order, `{"lines":[{},{"a/b":"BOX"}]}`, `{"lines":[{},{"a/b":"Box"}]}`, []projection.Recased{{Path: "/lines/1/a~1b", From: "BOX", To: "Box"}}},
		{"two members match, or none", "anthropic", order, `{"lines":[{"a/b":"MG"},{"a/b":"Mg"},{"a/b":"Box "}]}`, "", nil},
		{"only that dialect", "openai", order, `{"lines":[{"a/b":"BOX"}]}`, "", nil},
		{"a tag", "anthropic", tagged, `{"value":{"kind":"B","x":"y"}}`, `{"kind":"b","x":"y"}`, []projection.Recased{{Path: "/kind", From: "B", To: "b"}}},
		{"a root", "anthropic", `{"enum":["yes"]}`, `{"value":"Yes"}`, `"yes"`, []projection.Recased{{From: "Yes", To: "yes"}}},
		{"free text is allowed too", "anthropic", `{"anyOf":[{"const":"yes"},{"type":"string"}]}`, `"Yes"`, "", nil},
		{"right in another branch", "anthropic", deep, `{"a":{"k":"up"}}`, "", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, answer := projection.New(compile(t, c.schema), c.dialect), parse(t, c.answer)
			if c.dialect != "" && p.Native == nil {
				t.Fatal(p.Reason)
			}
			if c.want == "" {
				c.want = c.answer
			}
			got, recased := p.Undo(answer)
			if got.String() != c.want || !cmp.Equal(recased, c.recased) || answer.String() != c.answer {
				t.Errorf("Undo(%s) = %s, %v; want %s, %v", answer, got, recased, c.want, c.recased)
			}
		})
	}
}

func TestWantFindsWrappedAndBareValues(t *testing.T) {
	s := compile(t, `{"type":"array","items":{"type":"string"}}`)
	p := projection.New(s, "compatible")
	for _, text := range []string{`From [1]: {"value":["a"]}`, `From [1]: ["a"]`} {
		v, _, problem := reply.Read(text, p.Want())
		if v, _ = p.Undo(v); problem != nil || v.String() != `["a"]` {
			t.Errorf("%s gave %s, %+v", text, v, problem)
		}
	}
	for _, echo := range []string{p.InPrompt, s.Document().String()} {
		if _, _, problem := reply.Read(echo, p.Want()); problem == nil {
			t.Errorf("%s was not seen to be an echo", echo)
		}
	}
}

const fullOrder = `{"sku":"A","note":"x","due":null,"lines":[{"a/b":"Box","n":1},{"a/b":"mg","n":2}]}`

func TestUndoAllocatesOnlyForAChange(t *testing.T) {
	s, v := compile(t, order), parse(t, fullOrder)
	for _, dialect := range dialects {
		p := projection.New(s, dialect)
		if allocs := testing.AllocsPerRun(10, func() { p.Undo(v) }); allocs != 0 {
			t.Errorf("%s: %v allocations", dialect, allocs)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	s := compile(b, order)
	for b.Loop() {
		projection.New(s, "openai")
	}
}

func BenchmarkUndo(b *testing.B) {
	p, v := projection.New(compile(b, order), "openai"), parse(b, fullOrder)
	for b.Loop() {
		p.Undo(v)
	}
}
