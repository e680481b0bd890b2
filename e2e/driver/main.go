// Driver runs intentd in the comparison of peers, the way an app would: a YAML
// intent with the workload's whole schema and its rules in CEL, typed input
// and output, default settings and no cache.
package main

import (
	"context"
	_ "embed"
	"testing/fstest"

	"github.com/intentd/intentd/e2e/peers/bench"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

var (
	//go:embed ticket.yaml
	ticket []byte
	//go:embed invoice.yaml
	invoice []byte
)

func main() {
	e := bench.Setup("intentd")
	if e.Base == "small" {
		run[bench.TicketInput, bench.Ticket](e, ticket)
	} else {
		run[bench.InvoiceInput, bench.Invoice](e, invoice)
	}
}

func run[I bench.Input, O bench.Output[O]](e *bench.Env, intent []byte) {
	catalog := bench.Must(loader.OpenFS(
		fstest.MapFS{"job.yaml": {Data: intent}, "output.schema.json": {Data: e.Schema}},
		loader.WithProvider("mock", openai.New(transport.Config{BaseURL: e.URL, APIKey: "mock"})),
		loader.WithModels("mock/"+e.Workload),
	))
	job := bench.Must(loader.Bind[I, O](catalog, "job"))
	input := bench.Decode[I](e.Input)
	e.Run(bench.Asserting(e, func(ctx context.Context) (O, error) { return job.Run(ctx, input).Get() }))
}
