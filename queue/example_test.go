package queue_test

import (
	"context"
	"fmt"
	"log"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/store"
)

func Example() {
	if err := takeOrder(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func takeOrder(ctx context.Context) error {
	kept, err := store.Open("calls.db")
	if err != nil {
		return err
	}
	defer kept.Close()
	catalog, err := loader.Open("intents", loader.WithStore(kept))
	if err != nil {
		return err
	}
	defer catalog.Close()

	calls, err := queue.Open(kept, catalog, queue.Config{Workers: 16})
	if err != nil {
		return err
	}
	defer calls.Close()
	if err := calls.Start(); err != nil {
		return err
	}
	id, err := calls.Submit(ctx, queue.Request{Intent: "order", Input: map[string]string{"email": "Two of A-7"}, Key: "email-4711"})
	if err != nil {
		return err
	}
	result, err := calls.Wait(ctx, id)

	if err == nil {
		fmt.Println(result.Outcome, string(result.Value))
	}
	return err
}
