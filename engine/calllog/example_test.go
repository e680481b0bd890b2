package calllog_test

import (
	"log"

	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/loader"
)

func ExampleOpen() {
	calls, err := calllog.Open("calls.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	catalog, err := loader.Open("intents", loader.WithObserver(calls.Observer()))
	if err != nil {
		log.Fatal(err)
	}
	defer calls.Close()
	defer catalog.Close()
}
