package telemetry

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/store"
)

// keptRevisions is how many of an intent's revisions have series: enough to
// compare an edit with those before it. Prometheus keeps the history.
const keptRevisions = 4

// Metrics counts a catalog's calls and reloads. Serve it as an http.Handler,
// or register it as a prometheus.Collector with the app's own registry.
//
// Labels stay bounded. An old revision is dropped with all its series, and a
// removed intent likewise. A model is labelled as it is configured, never as
// a reply names it.
type Metrics struct {
	inFlight  prometheus.Gauge
	overloads prometheus.Counter
	reloads   *prometheus.CounterVec

	live, broken, rollout, worse *prometheus.Desc
	catalog                      atomic.Pointer[loader.Catalog]
	store                        atomic.Pointer[store.Store]
	queue                        atomic.Pointer[queue.Queue]
	handler                      func() http.Handler

	lock    sync.Mutex
	intents map[string][]*revisionSeries // the most recently called first
}

// NewMetrics returns metrics that count nothing until [Metrics.Observer] is given to a catalog.
func NewMetrics() *Metrics {
	m := &Metrics{
		inFlight: prometheus.NewGauge(prometheus.GaugeOpts{Name: "intentd_calls_in_flight", Help: "Calls under way."}),
		overloads: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "intentd_overload_refusals_total", Help: "Requests refused because the server was at a limit.",
		}),
		reloads: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "intentd_reloads_total", Help: "Changes to intents, by what became of them.",
		}, []string{"result"}),
		live:    prometheus.NewDesc("intentd_intent_info", "The revision that is serving.", []string{"intent", "revision"}, nil),
		broken:  prometheus.NewDesc("intentd_intent_broken", "1 if the intent's files, as they are now, do not load.", []string{"intent"}, nil),
		rollout: prometheus.NewDesc("intentd_rollout_info", "The newest revision that loaded, and its state.", []string{"intent", "revision", "state"}, nil),
		worse:   prometheus.NewDesc("intentd_revision_worse", "1 if the newest revision fares badly, and was not rolled back.", []string{"intent"}, nil),
		intents: map[string][]*revisionSeries{},
	}
	m.handler = sync.OnceValue(func() http.Handler {
		registry := prometheus.NewRegistry()
		registry.MustRegister(m, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
	})
	return m
}

// Follow adds the catalog's reload state to the metrics, and drops the series
// of intents that are removed. Call it once, after opening the catalog.
func (m *Metrics) Follow(catalog *loader.Catalog) {
	m.catalog.Store(catalog)
	for _, kind := range []loader.EventKind{loader.Activated, loader.Rejected, loader.Restored, loader.NewRows, loader.Removed, loader.SwitchedOff, loader.RolledBack, loader.Promoted, loader.Worsened} {
		m.reloads.WithLabelValues(string(kind)) // from zero, so that the first one shows as an increase
	}
	catalog.Subscribe(func(event loader.Event) {
		m.reloads.WithLabelValues(string(event.Kind)).Inc()
		if event.Kind == loader.Removed {
			m.lock.Lock()
			defer m.lock.Unlock()
			delete(m.intents, event.Intent)
		}
	})
}

// CountOverload counts a request that was refused for lack of room.
func (m *Metrics) CountOverload() { m.overloads.Inc() }

// ServeHTTP serves the metrics, with those of the Go runtime and the process.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.handler().ServeHTTP(w, r) }

// Describe implements prometheus.Collector. It describes nothing, which tells
// a registry that series come and go.
func (m *Metrics) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	m.inFlight.Collect(out)
	m.overloads.Collect(out)
	m.reloads.Collect(out)

	m.lock.Lock()
	revisions := slices.Concat(slices.Collect(maps.Values(m.intents))...)
	m.lock.Unlock()
	for _, series := range revisions {
		series.collect(out)
	}
	if catalog := m.catalog.Load(); catalog != nil {
		m.collectState(out, catalog)
	}
	if q := m.queue.Load(); q != nil {
		collectQueue(out, q)
	}
	if kept := m.store.Load(); kept != nil {
		collectStore(out, kept)
	}
}

func (m *Metrics) collectState(out chan<- prometheus.Metric, catalog *loader.Catalog) {
	for _, status := range catalog.Status() {
		name := asLabel(status.Name)
		out <- flag(m.broken, status.Problems.HasErrors(), name)
		if status.Live != nil {
			out <- prometheus.MustNewConstMetric(m.live, prometheus.GaugeValue, 1, name, status.Live.ID())
			out <- flag(m.rollout, true, name, status.Rollout.Revision, string(status.Rollout.State))
			out <- flag(m.worse, status.Rollout.Worse, name)
		}
	}
}

func flag(desc *prometheus.Desc, set bool, labels ...string) prometheus.Metric {
	var value float64
	if set {
		value = 1
	}
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

// seriesFor returns a revision's series. If they are new, they push out those
// of the revision that has gone longest without a call.
func (m *Metrics) seriesFor(call engine.Call) *revisionSeries {
	name := intentLabel(call)
	m.lock.Lock()
	defer m.lock.Unlock()
	kept := m.intents[name]
	i := slices.IndexFunc(kept, func(series *revisionSeries) bool { return series.revision == call.Revision })
	var series *revisionSeries
	if i >= 0 {
		series = kept[i]
		kept = slices.Delete(kept, i, i+1)
	} else {
		series = newRevisionSeries(asLabel(name), call.Revision)
	}
	m.intents[name] = slices.Insert(kept[:min(len(kept), keptRevisions-1)], 0, series)
	return series
}

// intentLabel gives all names that match no file one label, since callers choose those.
func intentLabel(call engine.Call) string {
	if errors.Is(call.Unavailable, loader.ErrNotFound) {
		return "_unknown" // no intent's name starts with _
	}
	return call.Intent
}

// asLabel mends a file name that is not UTF-8, at which the library would panic.
func asLabel(name string) string { return strings.ToValidUTF8(name, "\ufffd") }
