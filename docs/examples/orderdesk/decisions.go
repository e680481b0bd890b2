package main

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

// hearDecisions has the store's events sent to url, and returns the handler to serve there.
// A decision reaches it from any process on the store, even one made while this app was down.
func hearDecisions(kept *store.Store, catalog *loader.Catalog, url string, ship shipper) (http.Handler, io.Closer, error) {
	secret := "whsec_" + (rand.Text() + rand.Text())[:48]
	signatures, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, nil, err
	}
	sender, err := queue.Open(kept, catalog, queue.Config{Webhooks: []spec.Webhook{{URL: url, Secret: secret}}})
	if err != nil {
		return nil, nil, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var event struct {
			Data struct {
				ID     string             `json:"id"`
				Status store.ReviewStatus `json:"status"`
			} `json:"data"`
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<16))
		if err != nil || signatures.Verify(body, r.Header) != nil || json.Unmarshal(body, &event) != nil {
			http.Error(w, "this is no event of ours", http.StatusBadRequest)
			return
		}
		if event.Data.Status != store.Approved && event.Data.Status != store.Corrected {
			return
		}
		var decided order
		call, err := kept.Call(r.Context(), event.Data.ID)
		if err == nil {
			err = call.Review.Value.Decode(&decided)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable) // so that the event comes again
		} else if call.ContentKept {
			ship(call.ID, decided)
		}
	}), sender, sender.Start()
}
