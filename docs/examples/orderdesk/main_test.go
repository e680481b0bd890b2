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
		takeOrder(orders)(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader("40 x A-1192")))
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
