// Orderdesk is a small service that turns emails into orders. It registers a
// validator, binds an intent to Go types, and follows edits to the intent's
// file while it runs. A large order is held, and ships once a person has
// decided it. From the root of the repository, with a model configured:
//
//	go run ./docs/examples/orderdesk
//	curl --data '40 x A-1192 please. Dana' http://127.0.0.1:8090
//	curl --data '400 x A-1192 please. Dana' http://127.0.0.1:8090
//	curl http://127.0.0.1:8090/v1/reviews
//	curl http://127.0.0.1:8090/v1/reviews/ID --json '{"decision": "correct", "value": {"sku": "A-1192", "quantity": 40}}'
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/store"
)

type email struct {
	Text string `json:"email"`
}

type order struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

var stock = map[string]int{"A-1192": 500, "A-0007": 12}

func skuInStock(_ context.Context, o order, _ registry.Call) ([]string, error) {
	if _, sold := stock[o.SKU]; !sold {
		return []string{o.SKU + " is not a product of ours. Check it against the email."}, nil
	}
	return nil, nil
}

func main() {
	dir := flag.String("dir", "docs/examples/orderdesk/intents", "the folder of intent files")
	addr := flag.String("addr", "127.0.0.1:8090", "the loopback address to listen on")
	location := flag.String("store", "orderdesk.db", "the file or postgres:// URL where held orders wait")
	flag.Parse()

	kept, err := store.Open(*location)
	if err != nil {
		log.Fatal(err)
	}
	validators := registry.New()
	registry.Add(validators, "sku-in-stock", skuInStock)
	catalog, err := loader.Open(*dir, loader.WithRegistry(validators), loader.WithStore(kept))
	if err != nil {
		log.Fatal(err)
	}
	// From here on, an edit that no longer fits these types is refused, and the last good revision keeps serving.
	orders, err := loader.Bind[email, order](catalog, "order")
	if err != nil {
		log.Fatal(err)
	}
	ship := func(id string, o order) { log.Printf("shipping %d x %s for call %s", o.Quantity, o.SKU, id) }
	decisions, _, err := hearDecisions(kept, catalog, "http://"+*addr+"/decided", ship)
	if err != nil {
		log.Fatal(err)
	}

	routes := http.NewServeMux()
	routes.Handle("POST /{$}", takeOrder(orders, ship))
	routes.Handle("POST /decided", decisions)
	routes.Handle("/v1/", server.New(catalog, server.Config{Store: kept})) // where a person lists and decides
	log.Println("listening on", *addr)
	site := http.Server{Addr: *addr, Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(site.ListenAndServe())
}

// shipper may hear of an order twice, so a real one remembers the ids that it has shipped.
type shipper func(id string, o order)

func takeOrder(orders *loader.Intent[email, order], ship shipper) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		switch result := orders.Run(r.Context(), email{Text: string(text)}); result.Outcome {
		case engine.Passed:
			ship(result.ID, result.Value)
			fmt.Fprintf(w, "Ordered %d x %s.\n", result.Value.Quantity, result.Value.SKU)
		case engine.Review:
			w.WriteHeader(http.StatusAccepted)
			fmt.Fprintf(w, "A person will look at the order of %d x %s.\n", result.Held.Quantity, result.Held.SKU)
		default:
			http.Error(w, result.FailureSummary, http.StatusUnprocessableEntity)
		}
	}
}
