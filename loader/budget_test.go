package loader_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/spec"
)

func TestABudgetNeedsPrices(t *testing.T) {
	on := func(model string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("prompt: Say hello.\nmodel: test/" + model + "\n")}
	}
	files := fstest.MapFS{"shop/priced.yaml": on("priced"), "shop/unpriced.yaml": on("new"), "other.yaml": on("priced")}
	catalog, err := loader.OpenFS(files, loader.WithProvider("test", scripted.New(scripted.Text("Hello."))), loader.WithLogger(slog.New(slog.DiscardHandler)),
		loader.WithConfig(&spec.Config{
			Prices: map[string]spec.Price{"test/priced": {Input: 1, Output: 1}},
			Tokens: []spec.Token{{Name: "shop", Intents: spec.Scope{"shop/*"}, Budget: spec.Budget{USD: 1, Per: spec.Day}}, {Name: "free"}},
		}))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"shop/priced": "2:8: error: a token with a budget", "shop/unpriced": "2:8: warning: a token with a budget", "other": ""} {
		if _, problems := catalog.Draft(name, on("new").Data); len(problems) > 0 != (want != "") || !strings.Contains(problems.Error(), want) {
			t.Errorf("%s, moved to a model with no price: got %v, want %q", name, problems, want)
		}
	}
	if result := catalog.Run(t.Context(), "shop/priced", "a", func(o *engine.Options) { o.NeedsCost = true }); result.CostUSD == nil || *result.CostUSD <= 0 {
		t.Errorf("a reply that reports no tokens costs %v", result.CostUSD)
	}
}
