package store_test

import (
	"context"
	"fmt"
	"log"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/store"
)

type Order struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

func Example() {
	kept, err := store.Open("intentd.db") // or a postgres:// URL
	if err != nil {
		log.Fatal(err)
	}
	defer kept.Close()
	catalog, err := loader.Open("intents", loader.WithStore(kept))
	if err != nil {
		log.Print(err)
		return
	}
	defer catalog.Close()

	ctx := context.Background()
	result := catalog.Run(ctx, "order", map[string]string{"email": "500 x A-1192"})
	if id := result.ID; result.Outcome == engine.Review {
		// Later, in this process or another:
		call, err := kept.Decide(ctx, catalog, id, store.Decision{Verdict: store.Correct, Value: Order{SKU: "A-1192", Quantity: 50}, By: "dana"})
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(call.Review.Status, call.Review.Value)
	}
}
