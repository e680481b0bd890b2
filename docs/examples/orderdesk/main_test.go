package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/store"
)

func TestFollowsEditsAndRefusesARename(t *testing.T) {
	original, err := os.ReadFile("intents/order.yaml")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	save := func(from, to string) {
		if err := os.WriteFile(filepath.Join(dir, "order.yaml"), []byte(strings.ReplaceAll(string(original), from, to)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	save("", "")

	validators := registry.New()
	registry.Add(validators, "sku-in-stock", skuInStock)
	right := scripted.Answer(`{"sku":"A-1192","quantity":40}`)
	catalog, err := loader.Open(dir, loader.WithRegistry(validators), loader.WithLogger(slog.New(slog.DiscardHandler)), loader.WithModels("script/m"),
		loader.WithProvider("script", scripted.New(scripted.Answer(`{"sku":"A-1129","quantity":40}`), right, right, right)))
	if err != nil {
		t.Fatal(err)
	}
	defer catalog.Close()
	orders, err := loader.Bind[email, order](catalog, "order")
	if err != nil {
		t.Fatal(err)
	}
	events := make(chan loader.Event, 16)
	defer catalog.Subscribe(func(e loader.Event) { events <- e })()
	expect := func(want string) {
		t.Helper()
		w := httptest.NewRecorder()
		takeOrder(orders, func(string, order) {})(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader("40 x A-1192")))
		if got := strings.TrimSpace(w.Body.String()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	expect("Ordered 40 x A-1192.")
	save("<= 100", "<= 10")
	for (<-events).Kind != loader.Activated {
		continue
	}
	expect("A person will look at the order of 40 x A-1192.")
	save("quantity", "qty")
	for !strings.Contains((<-events).Problems.Error(), "order.Quantity") {
		continue
	}
	expect("A person will look at the order of 40 x A-1192.")
}

func TestAHeldOrderShipsAsCorrected(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	kept, err := store.Open(filepath.Join(t.TempDir(), "orderdesk.db"))
	must(err)
	defer kept.Close()
	validators := registry.New()
	registry.Add(validators, "sku-in-stock", skuInStock)
	large := scripted.Answer(`{"sku":"A-1192","quantity":400}`)
	catalog, err := loader.Open("intents", loader.WithRegistry(validators), loader.WithStore(kept), loader.WithLogger(slog.New(slog.DiscardHandler)),
		loader.WithModels("script/m"), loader.WithProvider("script", scripted.New(large, large)))
	must(err)
	defer catalog.Close()
	orders, err := loader.Bind[email, order](catalog, "order")
	must(err)

	shipped := make(chan order, 8)
	ship := func(_ string, o order) { shipped <- o }
	site := httptest.NewUnstartedServer(nil)
	decisions, sender, err := hearDecisions(kept, catalog, "http://"+site.Listener.Addr().String(), ship)
	must(err)
	site.Config.Handler = decisions
	site.Start()
	defer site.Close()
	defer sender.Close()

	for _, decision := range []store.Decision{{Verdict: store.Reject}, {Verdict: store.Correct, Value: order{"A-1192", 40}}} {
		takeOrder(orders, ship)(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader("40.0 x A-1192")))
		var page store.ReviewPage
		for len(page.Reviews) == 0 { // on a busy machine, the store may be behind
			page, err = kept.Reviews(t.Context(), store.ReviewQuery{})
			must(err)
		}
		_, err = kept.Decide(t.Context(), catalog, page.Reviews[0].ID, decision)
		must(err)
	}
	if got := <-shipped; got != (order{"A-1192", 40}) {
		t.Errorf("shipped %v", got)
	}
}
