package schema_test

import (
	"fmt"
	"testing"

	"github.com/intentd/intentd/internal/schema"
)

const invoiceSchema = `{"type":"object","additionalProperties":false,"required":["number","issued","currency","lines","total"],"properties":{
	"number":{"type":"string","minLength":1},
	"issued":{"type":"string","format":"date"},
	"currency":{"enum":["EUR","USD"]},
	"note":{"anyOf":[{"type":"string"},{"type":"null"}]},
	"lines":{"type":"array","minItems":1,"items":{"$ref":"#/$defs/line"}},
	"total":{"type":"number","minimum":0,"multipleOf":0.01}},
	"$defs":{"line":{"type":"object","additionalProperties":false,"required":["sku","quantity","price"],"properties":{
		"sku":{"type":"string","pattern":"^A-\\d+$"},
		"description":{"type":"string","maxLength":200},
		"quantity":{"type":"integer","minimum":1},
		"unit":{"enum":["piece","box"]},
		"price":{"type":"number","minimum":0}}}}}`

const (
	validLine = `{"sku":"A-%d","description":"Blue widget, size %d","quantity":1,"unit":"box","price":12.50}`
	wrongLine = `{"sku":"B-%d","description":"Blue widget, size %d","quantity":0,"unit":"boxes","price":12.50}`
)

func invoice(lines int, line string) string {
	return `{"number":"7","issued":"2026-03-31","currency":"EUR","note":null,"lines":[` + repeat(lines, line) + `],"total":250.00}`
}

func BenchmarkCheck(b *testing.B) {
	s := compile(b, invoiceSchema)
	for _, c := range []struct{ name, line string }{{"valid", validLine}, {"wrong", wrongLine}} {
		for _, lines := range []int{20, 2000, 10_000} {
			v := parse(b, invoice(lines, c.line))
			b.Run(fmt.Sprint(c.name, "/", lines), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					s.Check(v, "answer")
				}
			})
		}
	}
}

func BenchmarkArrange(b *testing.B) {
	s, v := compile(b, invoiceSchema), parse(b, invoice(20, validLine))
	for b.Loop() {
		s.Arrange(v)
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, c := range []struct{ name, schema string }{
		{"small", `{"type":"object","additionalProperties":false,"required":["email"],"properties":{"email":{"type":"string"}}}`},
		{"invoice", invoiceSchema},
		{"2000 fields", `{"properties":{` + repeat(2000, `"f%d":{"type":"string"}`) + `}}`},
		{"500 definitions", `{"anyOf":[` + repeat(500, `{"$ref":"#/$defs/d%d"}`) + `],"$defs":{` +
			repeat(500, `"d%d":{"properties":{"kind":{"const":"k%d"},"f%d":{"$ref":"#"}}}`) + `}}`},
	} {
		doc := parse(b, c.schema)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, problems := schema.Compile(doc, schema.Source{}); problems != nil {
					b.Fatal(problems)
				}
			}
		})
	}
}
