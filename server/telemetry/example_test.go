package telemetry_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"go.opentelemetry.io/otel"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/telemetry"
)

func Example() {
	metrics := telemetry.NewMetrics()
	catalog, err := loader.Open("../../intents",
		loader.WithObserver(metrics.Observer()),
		loader.WithObserver(telemetry.Traces(otel.GetTracerProvider())))
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close()
	metrics.Follow(catalog)

	mux := http.NewServeMux()
	mux.Handle("/metrics", metrics) // or prometheus.MustRegister(metrics)

	input := map[string]string{"message": "I was charged twice"}
	fmt.Println(catalog.Verify(context.Background(), "route-message", input, `{"intent": "billing", "confidence": 0.9}`).Outcome)
	// Output: passed
}
