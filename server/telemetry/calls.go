package telemetry

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
)

// revisionSeries are all the series of one revision, so that they go together.
type revisionSeries struct {
	revision                                    string
	calls, failures, warnings, requests, tokens *prometheus.CounterVec
	callerCalls, callerCost                     *prometheus.CounterVec
	attempts, cacheHits, cost                   prometheus.Counter
	duration                                    prometheus.Histogram
}

func newRevisionSeries(intent, revision string) *revisionSeries {
	labels := prometheus.Labels{"intent": intent, "revision": revision}
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}
	}
	return &revisionSeries{
		revision: revision,
		calls: prometheus.NewCounterVec(
			counter("intentd_calls_total", "Finished calls, by the model last asked for an answer."), []string{"model", "outcome"}),
		failures: prometheus.NewCounterVec(
			counter("intentd_check_failures_total", "Attempts on which a check failed, repaired or not."), []string{"model", "source", "check"}),
		warnings: prometheus.NewCounterVec(
			counter("intentd_check_warnings_total", "Calls whose last answer failed a check that only warns."), []string{"model", "check"}),
		requests: prometheus.NewCounterVec(
			counter("intentd_model_requests_total", "Requests to models, by how they ended."), []string{"model", "purpose", "result"}),
		tokens: prometheus.NewCounterVec(
			counter("intentd_tokens_total", "Tokens used. Cached and cache_write are part of input, and reasoning of output."), []string{"model", "type"}),
		callerCalls: prometheus.NewCounterVec(
			counter("intentd_caller_calls_total", "Finished calls of named callers."), []string{"caller", "outcome"}),
		callerCost: prometheus.NewCounterVec(
			counter("intentd_caller_cost_usd_total", "Cost of named callers' calls whose models all have a price."), []string{"caller"}),
		attempts:  prometheus.NewCounter(counter("intentd_attempts_total", "Attempts that finished their checks.")),
		cacheHits: prometheus.NewCounter(counter("intentd_cache_hits_total", "Calls answered from the cache.")),
		cost:      prometheus.NewCounter(counter("intentd_cost_usd_total", "Cost of the calls whose models all have a price.")),
		duration: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "intentd_call_duration_seconds", Help: "Time from a call's start to its result.", ConstLabels: labels,
			Buckets: []float64{0.01, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120},
		}),
	}
}

func (s *revisionSeries) collect(out chan<- prometheus.Metric) {
	for _, c := range []prometheus.Collector{s.calls, s.failures, s.warnings, s.requests, s.tokens, s.callerCalls, s.callerCost, s.attempts, s.cacheHits, s.cost, s.duration} {
		c.Collect(out)
	}
}

// noModel labels what no model was asked for: bad input, a cache hit or a supplied reply.
const noModel = "none"

// countedCall is what the hooks of one call share.
type countedCall struct {
	series  *revisionSeries
	started time.Time
	models  []string // the last asked for an answer, by attempt
}

func (c *countedCall) modelOf(attempt int) string {
	if attempt < 1 || attempt > len(c.models) {
		return noModel
	}
	return c.models[attempt-1]
}

// Observer returns the observer that counts calls.
func (m *Metrics) Observer() engine.Observer {
	return engine.Observer{
		OnCall: func(ctx context.Context, call engine.Call) context.Context {
			m.inFlight.Inc()
			return context.WithValue(ctx, m, &countedCall{series: m.seriesFor(call), started: time.Now()})
		},
		OnReply: func(ctx context.Context, request engine.Request, reply provider.Reply, err error) {
			if call, ok := ctx.Value(m).(*countedCall); ok {
				call.countReply(request, reply, err)
			}
		},
		OnResult: func(ctx context.Context, described engine.Call, result engine.Result[json.RawMessage]) {
			if call, ok := ctx.Value(m).(*countedCall); ok {
				m.inFlight.Dec()
				call.countResult(&result.Report)
				call.countCaller(described.Caller, &result.Report)
			}
		},
	}
}

func (c *countedCall) countReply(request engine.Request, reply provider.Reply, err error) {
	model, purpose := asLabel(request.Provider+"/"+request.Model), "judge"
	if !request.Judge {
		purpose = "answer"
		c.models = append(c.models[:min(len(c.models), request.Attempt-1)], model)
	}
	result, usage := stopOf(reply), reply.Usage
	if err != nil {
		result, usage = faultOf(err), provider.Usage{}
		if billed, ok := errors.AsType[*provider.Error](err); ok {
			usage = billed.Usage
		}
	}
	c.series.requests.WithLabelValues(model, purpose, result).Inc()
	c.countTokens(model, "input", usage.InputTokens)
	c.countTokens(model, "output", usage.OutputTokens)
	c.countTokens(model, "cached", usage.CachedTokens)
	c.countTokens(model, "cache_write", usage.CacheWriteTokens)
	c.countTokens(model, "reasoning", usage.ReasoningTokens)
}

func (c *countedCall) countTokens(model, kind string, count int) {
	if count > 0 {
		c.series.tokens.WithLabelValues(model, kind).Add(float64(count))
	}
}

func (c *countedCall) countResult(report *engine.Report) {
	series := c.series
	series.calls.WithLabelValues(c.modelOf(len(c.models)), string(report.Outcome)).Inc()
	series.duration.Observe(time.Since(c.started).Seconds())
	series.attempts.Add(float64(len(report.Attempts)))
	if report.FromCache {
		series.cacheHits.Inc()
	}
	if cost := report.CostUSD; cost != nil && *cost > 0 {
		series.cost.Add(*cost)
	}

	for _, issue := range oncePerCheck(report.Issues) {
		series.failures.WithLabelValues(c.modelOf(issue.Attempt), string(issue.Source), issue.Check).Inc()
	}
	for _, issue := range oncePerCheck(report.WarnIssues) {
		series.warnings.WithLabelValues(c.modelOf(issue.Attempt), issue.Check).Inc()
	}
}

func (c *countedCall) countCaller(name string, report *engine.Report) {
	if name == "" {
		return
	}
	c.series.callerCalls.WithLabelValues(asLabel(name), string(report.Outcome)).Inc()
	if cost := report.CostUSD; cost != nil && *cost > 0 {
		c.series.callerCost.WithLabelValues(asLabel(name)).Add(*cost)
	}
}

// oncePerCheck counts a check once in an attempt, however many findings it has.
func oncePerCheck(issues []engine.Issue) (checks []engine.Issue) {
	for _, issue := range issues {
		if check := (engine.Issue{Source: issue.Source, Attempt: issue.Attempt, Check: issue.Check}); !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	return checks
}
