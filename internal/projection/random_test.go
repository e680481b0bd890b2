package projection_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
)

// generator makes small schemas and values from so few names that unions overlap often.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) schema(depth int) string {
	switch roll := g.IntN(10); {
	case depth == 0 || roll < 2:
		return g.pick(`{"type":"string"}`, `{"type":["string","null"]}`, `{"const":"x"}`, `{"enum":["X",null]}`, `{"type":"integer"}`)
	case roll < 3:
		return `{"type":"array","items":` + g.pick(g.schema(depth-1), `{"$ref":"#"}`) + `}`
	case roll < 6:
		return fmt.Sprintf(`{%q:[%s,%s]}`, g.pick("anyOf", "anyOf", "oneOf", "allOf"), g.schema(depth-1), g.schema(depth-1))
	}
	var properties, required []string
	for _, name := range []string{`"a"`, `"value"`} {
		if g.IntN(4) > 0 {
			properties = append(properties, name+":"+g.schema(depth-1))
			if g.IntN(3) == 0 {
				required = append(required, name)
			}
		}
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ","))
}

func (g generator) value(depth int) string {
	if depth == 0 || g.IntN(3) == 0 {
		return g.pick(`null`, `"x"`, `"X"`, `1`, `{}`, `[]`)
	}
	first, second := g.value(depth-1), g.value(depth-1)
	return g.pick(`[`+first+`]`, `{"a":`+first+`}`, `{"value":`+first+`}`, `{"a":`+first+`,"value":`+second+`}`)
}

func TestRandomSchemasLoseNoValue(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	values := make([]jsonval.Value, 300)
	for i := range values {
		values[i] = parse(t, g.value(3))
	}
	tried := 0
	for range 400 {
		text := g.schema(4)
		s := compile(t, text)
		var valid []jsonval.Value
		for _, v := range values {
			if !v.IsNull() && s.Compiled().Validate(v.Any()) == nil {
				valid = append(valid, v)
			}
		}
		for _, dialect := range []string{"openai", "anthropic", "gemini"} {
			p := projection.New(s, dialect)
			verify(t, dialect+" "+text, p, dialect, valid)
			if p.Native != nil {
				tried += len(valid)
			}
		}
	}
	if tried < 5000 {
		t.Errorf("only %d values met a native projection", tried)
	}
}
