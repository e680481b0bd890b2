package loader_test

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

type Email struct {
	Text string `json:"email"`
}

type Order struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

type Account struct {
	MaxQuantity int `json:"max_quantity"`
}

func ExampleBind() {
	ctx := context.Background()
	stock := map[string]int{"A-1192": 500}
	model := scripted.New(
		scripted.Answer(`{"sku": "A-1129", "quantity": 40}`),
		scripted.Answer(`{"sku": "A-1192", "quantity": 40}`),
	)

	validators := registry.New()
	registry.Add(validators, "sku-in-stock", func(_ context.Context, order Order, _ registry.Call) ([]string, error) {
		if stock[order.SKU] == 0 {
			return []string{"We do not stock " + order.SKU + ". Check the SKU against the email."}, nil
		}
		return nil, nil
	})

	catalog, err := loader.Open("testdata/intents",
		loader.WithRegistry(validators),
		loader.WithProvider("scripted", model), loader.WithModels("scripted/demo"), // leave out to use a real model
	)
	if err != nil {
		log.Fatal(err)
	}
	orders, err := loader.Bind[Email, Order](catalog, "order", loader.ContextType[Account]())
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close()

	result := orders.Run(ctx, Email{Text: "40 x A-1192, please."}, engine.WithFacts(Account{MaxQuantity: 100}))
	order, err := result.Get()
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%+v after %d attempts\n", order, len(result.Attempts))
	// Output: {SKU:A-1192 Quantity:40} after 2 attempts
}

func ExampleIntent_Run() {
	ctx, email := context.Background(), Email{Text: "4,000 x A-1192, please."}
	validators := registry.New()
	registry.Add(validators, "sku-in-stock", func(context.Context, Order, registry.Call) ([]string, error) { return nil, nil })
	model := scripted.New(scripted.Answer(`{"sku": "A-1192", "quantity": 4000}`))
	catalog, err := loader.OpenFS(os.DirFS("testdata/intents"),
		loader.WithRegistry(validators), loader.WithProvider("scripted", model), loader.WithModels("scripted/demo"))
	if err != nil {
		log.Fatal(err)
	}
	orders, err := loader.Bind[Email, Order](catalog, "order")
	if err != nil {
		log.Fatal(err)
	}

	result := orders.Run(ctx, email,
		engine.WithFacts(Account{MaxQuantity: 100}),
		engine.WithLimits(spec.Limits{Attempts: 2}),
		engine.Require(func(o Order) bool { return o.Quantity%10 == 0 }, "We sell in packs of ten."),
	)
	switch result.Outcome {
	case engine.Passed:
		fmt.Println("ship", result.Value)
	case engine.Review:
		fmt.Println("ask a person about", *result.Held)
	case engine.Failed:
		fmt.Println(result.FailureSummary)
	}
	// Output: ask a person about {A-1192 4000}
}

//go:embed all:testdata/intents
var embedded embed.FS

func ExampleOpenFS() {
	intents, err := fs.Sub(embedded, "testdata/intents")
	if err != nil {
		log.Fatal(err)
	}
	catalog, err := loader.OpenFS(intents)
	if err != nil {
		log.Fatal(err)
	}
	result := catalog.Verify(context.Background(), "route", "Where is my invoice?", `{"team": "sales"}`)
	fmt.Println(result.Outcome, result.Issues[0].Check, result.Issues[0].Path)
	// Output: failed schema /team
}

func ExampleCatalog_Run() {
	ctx := context.Background()
	model := scripted.New(scripted.Answer(`{"team": "billing"}`))

	observer := engine.Observer{
		OnResult: func(_ context.Context, _ engine.Call, result engine.Result[json.RawMessage]) {
			fmt.Println(result.Intent, result.Outcome)
		},
	}
	catalog, err := loader.Open("testdata/intents", loader.WithObserver(observer),
		loader.Only("route"), loader.WithProvider("scripted", model), loader.WithModels("scripted/demo"))
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close()

	result := catalog.Run(ctx, "route", "Where is my invoice?")
	fmt.Printf("%s after %d model call\n", result.Value, catalog.Totals().ModelCalls)
	// Output:
	// route passed
	// {"team":"billing"} after 1 model call
}

func ExampleCatalog_Subscribe() {
	dir, err := os.MkdirTemp("", "intents")
	if err != nil {
		log.Fatal(err)
	}
	save := func(text string) {
		if err := os.WriteFile(filepath.Join(dir, "greet.yaml"), []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	save("prompt: Greet the customer.\n")
	catalog, err := loader.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	defer catalog.Close()
	heard := make(chan struct{}, 1)

	cancel := catalog.Subscribe(func(event loader.Event) {
		fmt.Println(event.Intent, event.Kind, event.ChecksAdded)
		heard <- struct{}{}
	})
	defer cancel()

	save("prompt: Greet the customer.\nrules:\n  - {name: short, rule: output.size() < 80, message: Be brief.}\n")
	<-heard
	// Output: greet activated [short]
}
