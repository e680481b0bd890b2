package celrules_test

import (
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/celrules"
)

const invoiceIntent = `
input: {type: object, required: [source, document], properties: {source: {type: string}, document: {type: string}}}
output:
  type: object
  required: [number, currency, lines, total]
  properties:
    number: {type: string}
    currency: {type: string}
    total: {type: number}
    lines:
      type: array
      items:
        type: object
        required: [sku, description, quantity, unit_price, line_total]
        properties: {sku: {type: string}, description: {type: string}, quantity: {type: integer}, unit_price: {type: number}, line_total: {type: number}}
system: [You extract invoices.]
prompt: "Source: ${input.source}\n\n${input.document}"
rules:
  - {each: output.lines, rule: item.quantity > 0, message: "Line ${index + 1} has no quantity."}
  - {each: output.lines, rule: "near(item.quantity * item.unit_price, item.line_total, 0.01)", message: "${item.sku} does not add up."}
  - {rule: "near(output.lines.map(l, l.line_total).sum(), output.total, 0.01)", message: "The lines do not add up to ${output.total}."}
  - {rule: "output.currency in ['EUR', 'USD', 'GBP']", message: "${output.currency} is not a currency."}
  - {rule: output.number.startsWith("INV"), message: "${output.number} is not an invoice number."}
`

func BenchmarkCompile(b *testing.B) {
	intent, schemas := read(b, invoiceIntent)
	for b.Loop() {
		if _, problems := celrules.Compile(intent, schemas); len(problems) > 0 {
			b.Fatal(problems)
		}
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	programs, before := make([]*celrules.Program, 200), heap()
	for i := range programs {
		programs[i], _ = celrules.Compile(intent, schemas)
	}
	b.ReportMetric((heap()-before)/float64(len(programs)), "retained-B")
	runtime.KeepAlive(programs)
}

func BenchmarkRender(b *testing.B) {
	program, vars := mustCompile(b, invoiceIntent), celrules.Vars{Input: parse(b, `{"source": "email", "document": "Invoice INV-1"}`)}
	for b.Loop() {
		if _, err := program.Render(b.Context(), vars); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkTicket is all that a small call asks of this package.
func BenchmarkTicket(b *testing.B) {
	program := mustCompile(b, `
input: {type: object, properties: {customer: {type: string}, plan: {type: string}, subject: {type: string}, body: {type: string}}}
output: {type: object, required: [category, confidence], properties: {category: {type: string}, confidence: {type: number}}}
system: [You triage support tickets.]
prompt: "Customer: ${input.customer}\nPlan: ${input.plan}\nSubject: ${input.subject}\n\n${input.body}"
rules:
  - rule: output.category in ["billing", "bug", "account", "feature", "other"]
  - rule: output.confidence >= 0 && output.confidence <= 1
`)
	vars := celrules.Vars{Input: parse(b, `{"customer": "Alder", "plan": "pro", "subject": "Charged twice", "body": "We were charged twice in May."}`)}
	output, ctx := parse(b, `{"category": "billing", "summary": "A double charge.", "confidence": 0.92}`), b.Context()
	for b.Loop() {
		if _, err := program.Render(ctx, vars); err != nil || len(program.Begin(ctx, vars).Rules(output)) > 0 {
			b.Fatal("failed: ", err)
		}
	}
}

func BenchmarkInvoiceRules(b *testing.B) {
	const line = `,{"sku": "A-1", "description": "Bolts", "quantity": 4, "unit_price": 12.25, "line_total": 49.00}`
	program := mustCompile(b, invoiceIntent)
	for _, lines := range []int{20, 2000} {
		output := parse(b, fmt.Sprintf(`{"number": "INV-1", "currency": "EUR", "lines": [%s], "total": %d}`, strings.Repeat(line, lines)[1:], 49*lines))
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			for b.Loop() {
				runLarge(b, program, celrules.Vars{}, output)
			}
		})
	}
}

func BenchmarkLargeValues(b *testing.B) {
	vars, output := largeCase(20_000)
	for name, rules := range largeRules {
		program := mustCompile(b, "output: {type: object}\n"+rules)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				runLarge(b, program, vars, output)
			}
		})
	}
}

// BenchmarkLimits shows how long a runaway rule lasts, and how much it allocates.
func BenchmarkLimits(b *testing.B) {
	hogs := maps.Clone(memoryHogs)
	maps.Copy(hogs, workHogs)
	for name, intent := range hogs {
		program := mustCompile(b, intent)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				program.Begin(b.Context(), celrules.Vars{}).Rules(tenKilobytes)
			}
		})
	}
}
