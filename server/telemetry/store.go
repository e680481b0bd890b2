package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/intentd/intentd/store"
)

// FollowStore adds how recording fares, and the backlog of reviews, to the metrics. A nil store adds nothing.
func (m *Metrics) FollowStore(kept *store.Store) { m.store.Store(kept) }

func collectStore(out chan<- prometheus.Metric, kept *store.Store) {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	health, up := kept.Health(), 0.0
	out <- prometheus.MustNewConstMetric(describe("intentd_store_lost_calls_total", "Calls whose records will never be in the store."),
		prometheus.CounterValue, float64(health.Lost))

	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	backlogs, err := kept.Backlogs(ctx)
	if err == nil && !health.Failing {
		up = 1
	}
	out <- prometheus.MustNewConstMetric(describe("intentd_store_up", "1 if the store answers, and the last write to it worked."), prometheus.GaugeValue, up)

	pending := describe("intentd_reviews_pending", "Held answers that await a person, on all replicas.", "intent")
	age := describe("intentd_reviews_oldest_age_seconds", "How long the oldest of them has waited.", "intent")
	for intent, backlog := range backlogs {
		out <- prometheus.MustNewConstMetric(pending, prometheus.GaugeValue, float64(backlog.Pending), asLabel(intent))
		out <- prometheus.MustNewConstMetric(age, prometheus.GaugeValue, time.Since(backlog.Oldest).Seconds(), asLabel(intent))
	}
}
