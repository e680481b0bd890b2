package schema_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// generator draws schemas and values from one small vocabulary, so that they often meet.
type generator struct{ *rand.Rand }

var (
	numbers = strings.Fields(`0 -0.0 1 1.0 2 -3 0.1 0.3 2.5 1e1 10 9007199254740992 9007199254740993 0.10000000000000000001 1e-400 1e400`)
	texts   = strings.Fields(`"" "a" "b" "ab" "éé" "2026-02-28" "2026-02-30" "2026-02-28T10:00:00Z" "2026-02-28t10:00:60Z" "2026-02-28T24:00:00+01:00" "0a1b2c3d-0000-4000-8000-00000000000F"`)
	types   = strings.Fields(`"string" "integer" "number" "boolean" "null" "array" "object" "object" ["string","null"] ["integer","object","array"]`)
	names   = strings.Fields(`"a" "b" "c" "ab"`)
)

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g generator) list(least, most int, item func() string) string {
	items := make([]string, least+g.IntN(most-least+1))
	for i := range items {
		items[i] = item()
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (g generator) object(value func() string) string {
	var members []string
	for _, i := range g.Perm(len(names))[:g.IntN(len(names))] {
		members = append(members, names[i]+":"+value())
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (g generator) value(depth int) string {
	inner := func() string { return g.value(depth - 1) }
	switch choice := g.IntN(6); {
	case choice == 0 && depth > 0:
		return g.list(0, 3, inner)
	case choice <= 2 && depth > 0:
		return g.object(inner)
	default:
		return g.pick(g.pick(numbers...), g.pick(texts...), g.pick(`"a"`, `"b"`), g.pick("true", "false", "null"))
	}
}

func (g generator) schema(depth int) string {
	if g.IntN(12) == 0 {
		return g.pick("true", "false", "{}")
	}
	keywords := map[string]bool{}
	var members []string
	for range 1 + g.IntN(3) {
		if name, value := g.keyword(depth); !keywords[name] {
			keywords[name], members = true, append(members, fmt.Sprintf("%q:%s", name, value))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (g generator) keyword(depth int) (name, value string) {
	inner := func() string { return g.schema(depth - 1) }
	choices := 11
	if depth > 0 {
		choices = 24
	}
	switch g.IntN(choices) {
	case 0, 1:
		return "type", g.pick(types...)
	case 2:
		return "enum", g.list(1, 10, func() string { return g.value(1) })
	case 3:
		return "const", g.value(0)
	case 4:
		return g.pick("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), g.pick(numbers...)
	case 5:
		return g.pick("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "multipleOf"), g.pick("1", "2")
	case 6:
		return "required", g.pick(`["a"]`, `["b","a"]`, `["c"]`)
	case 7:
		return "$ref", g.pick(`"#/$defs/x"`, `"#/$defs/y"`, `"#"`)
	case 8:
		return "format", g.pick(`"date"`, `"date-time"`, `"uuid"`, `"email"`)
	case 9:
		name, value, _ = strings.Cut(g.pick(`pattern "^a"`, `multipleOf 0.1`, `uniqueItems true`, `dependentRequired {"a":["b"]}`), " ")
		return name, value
	case 10:
		return "additionalProperties", "false"
	case 11, 12, 13:
		return "properties", g.object(inner)
	case 14, 15, 16:
		return g.pick("anyOf", "oneOf", "allOf"), g.list(1, 3, inner)
	case 17:
		return g.pick("anyOf", "oneOf"), g.list(2, 3, func() string {
			return fmt.Sprintf(`{"properties":{"a":{"const":%s},"b":%s},"required":%s}`, g.pick(`"a"`, `"b"`, "1", "null"), inner(), g.pick(`["a"]`, "[]"))
		})
	case 18:
		return "prefixItems", g.list(1, 2, inner)
	case 19:
		return "patternProperties", `{"^a":` + inner() + "}"
	case 20:
		return "if", inner() + `,"then":` + inner() + `,"else":` + inner()
	case 21:
		return g.pick("contains", "propertyNames", "unevaluatedProperties", "unevaluatedItems"), inner()
	default:
		return g.pick("items", "items", "additionalProperties", "not"), inner()
	}
}

func (g generator) document() string {
	return fmt.Sprintf(`{"allOf":[%s],"$defs":{"x":%s,"y":%s}}`, g.schema(3), g.schema(2), g.schema(1))
}

func TestAgreesWithTheLibraryOnGeneratedCases(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	counts := map[bool]int{}
	for range 1000 {
		doc := parse(t, g.document())
		s, problems := schema.Compile(doc, schema.Source{})
		if problems != nil {
			if !strings.Contains(problems[0].Message, "leads back to itself") {
				t.Fatalf("%s: %v", doc, problems)
			}
			continue
		}
		reference, err := libraryAlone(doc)
		if err != nil {
			t.Fatal(err)
		}
		for range 25 {
			v := parse(t, g.value(3))
			valid := reference.Validate(v.Any()) == nil
			if agree(t, s, v, valid); t.Failed() {
				return
			}
			counts[valid]++
		}
	}
	if counts[true] < 3000 || counts[false] < 3000 {
		t.Errorf("too few cases of each verdict: %v", counts)
	}
}

func FuzzCheck(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	for range 40 {
		f.Add(g.document(), g.value(3))
	}
	f.Fuzz(func(t *testing.T, schemaText, valueText string) {
		doc, docErr := jsonval.Parse(schemaText)
		v, valueErr := jsonval.Parse(valueText)
		if docErr != nil || valueErr != nil {
			return
		}
		schema.Lint(doc)
		s, problems := schema.Compile(doc, schema.Source{})
		if problems != nil {
			return
		}
		valid := s.LibraryAccepts(v)
		if quick, sure := s.QuickPass(v); sure && quick != valid {
			t.Errorf("the quick pass says %v, and the library %v", quick, valid)
		}
		if valid && !admits(s.Shape(), v) {
			t.Error("the shape refuses a valid value")
		}
	})
}

// Compile does not run the meta-schema, so this holds its own vetting to it.
func TestWhatCompilesFitsTheMetaSchema(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(5, 6))}
	drafts := strings.Fields(`draft-04/schema draft-06/schema draft-07/schema draft/2019-09/schema draft/2020-12/schema`)
	keys := append(schema.KeywordNames(), "own")
	compiled := 0
	for range 2500 {
		odd := g.pick(g.value(2), g.schema(1), g.list(0, 2, func() string { return g.schema(0) }), g.pick(`"#"`, `"#/$defs/x"`, `"#a"`, `"%"`, `"a:b"`))
		doc := parse(t, fmt.Sprintf(`{"$schema":"https://json-schema.org/%s","$defs":{"x":{},"y":{}},"properties":{"a":%s}}`, g.pick(drafts...),
			parse(t, g.schema(1)).With(g.pick(keys...), parse(t, odd))))
		schema.Lint(doc)
		s, problems := schema.Compile(doc, schema.Source{})
		if problems != nil {
			if problems[0].Pointer == "" {
				t.Fatalf("%s: a problem with no place: %v", doc, problems)
			}
			continue
		}
		if _, err := libraryAlone(s.Document()); err != nil {
			t.Fatalf("%s: %v", doc, err)
		}
		compiled++
	}
	if compiled < 500 {
		t.Errorf("only %d compiled", compiled)
	}
}
