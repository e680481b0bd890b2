package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/intentd/intentd/queue"
)

// FollowQueue adds the queue's backlog to the metrics. Every replica reports the whole of it. A nil queue adds nothing.
func (m *Metrics) FollowQueue(q *queue.Queue) { m.queue.Store(q) }

// collectQueue gives nothing while the store is down, since zero would look like good news.
func collectQueue(out chan<- prometheus.Metric, q *queue.Queue) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	backlog, err := q.Backlog(ctx)
	if err != nil {
		return
	}
	var age time.Duration
	if !backlog.Oldest.IsZero() {
		age = time.Since(backlog.Oldest)
	}
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value)
	}
	gauge("intentd_queue_waiting", "Queued calls that no process is making.", float64(backlog.Waiting))
	gauge("intentd_queue_running", "Queued calls under way, in any process.", float64(backlog.Running))
	gauge("intentd_queue_oldest_age_seconds", "The age of the oldest queued call that is not done.", age.Seconds())
	gauge("intentd_webhooks_pending", "Webhooks that are not yet delivered.", float64(backlog.Webhooks))
}
