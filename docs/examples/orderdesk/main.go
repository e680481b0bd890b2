// Orderdesk is a small service that turns emails into orders. It registers a
// validator, binds an intent to Go types, and follows edits to the intent's
// file while it runs. From the root of the repository, with a model configured:
//
//	go run ./docs/examples/orderdesk
//	curl --data '40 x A-1192 please. Dana' http://127.0.0.1:8090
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
	addr := flag.String("addr", "127.0.0.1:8090", "the address to listen on")
	flag.Parse()

	validators := registry.New()
	registry.Add(validators, "sku-in-stock", skuInStock)
	catalog, err := loader.Open(*dir, loader.WithRegistry(validators))
	if err != nil {
		log.Fatal(err)
	}
	// From here on, an edit that no longer fits these types is refused, and the last good revision keeps serving.
	orders, err := loader.Bind[email, order](catalog, "order")
	if err != nil {
		log.Fatal(err)
	}
	log.Println("listening on", *addr)
	server := http.Server{Addr: *addr, Handler: takeOrder(orders), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

func takeOrder(orders *loader.Intent[email, order]) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		switch result := orders.Run(r.Context(), email{Text: string(text)}); result.Outcome {
		case engine.Passed:
			fmt.Fprintf(w, "Ordered %d x %s.\n", result.Value.Quantity, result.Value.SKU)
		case engine.Review:
			w.WriteHeader(http.StatusAccepted)
			fmt.Fprintf(w, "A person will look at the order of %d x %s.\n", result.Held.Quantity, result.Held.SKU)
		default:
			http.Error(w, result.FailureSummary, http.StatusUnprocessableEntity)
		}
	}
}
