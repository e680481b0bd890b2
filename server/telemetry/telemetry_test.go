package telemetry_test

import (
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server/telemetry"
	"github.com/intentd/intentd/spec"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const intent = `
prompt: List the sizes.
params: {temperature: 0.5}
output: {items: integer}
cache: 1h
rules:
  - name: %s
    each: output
    rule: item < 10
    message: ${item} is too large.
`

// A repair of two findings by one check, a judge's pass, and then a provider that is down.
func script() []scripted.Reply {
	return []scripted.Reply{scripted.Answer("[10, 11]"), scripted.Answer("[1]"), scripted.Verdict(), scripted.Error("down")}
}

func open(t *testing.T, observer engine.Observer, replies ...scripted.Reply) *loader.Catalog {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "sizes.yaml"), fmt.Appendf(nil, intent, "small"), 0o600))
	catalog, err := loader.Open(dir, loader.WithObserver(observer),
		loader.WithoutWatching(), loader.WithSettleTime(0), loader.WithLogger(slog.New(slog.DiscardHandler)),
		loader.WithConfig(&spec.Config{Prices: map[string]spec.Price{"test/configured": {Input: 1e6, Output: 1e6}}}),
		loader.WithProvider("test", scripted.New(replies...)), loader.WithModels("test/configured"))
	must(t, err)
	t.Cleanup(func() { must(t, catalog.Close()) })
	return catalog
}

func edit(t *testing.T, catalog *loader.Catalog, file, text string) {
	must(t, os.WriteFile(filepath.Join(catalog.Dir(), file), []byte(text), 0o600))
	must(t, catalog.Reload())
}

// scrape returns intentd's own series, less those that depend on timing.
func scrape(metrics *telemetry.Metrics) string {
	response := httptest.NewRecorder()
	metrics.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	var series strings.Builder
	for line := range strings.Lines(response.Body.String()) {
		if strings.HasPrefix(line, "intentd_") && !strings.Contains(line, "seconds_bucket") && !strings.Contains(line, "seconds_sum") {
			series.WriteString(line)
		}
	}
	return series.String()
}

func TestMetrics(t *testing.T) {
	metrics := telemetry.NewMetrics()
	catalog := open(t, metrics.Observer(), script()...)
	metrics.Follow(catalog)
	revision := catalog.Run(t.Context(), "sizes", "confidential", engine.UseJudge()).Revision
	catalog.Run(t.Context(), "sizes", "confidential", engine.UseJudge())
	catalog.Run(t.Context(), "sizes", "other", engine.WithCaller("shop"))
	catalog.Run(t.Context(), "made-up", "x")
	edit(t, catalog, "sizes.yaml", "prompt: [")
	metrics.CountOverload()

	// Tokens depend on the wording of prompts. At a dollar each, they must add up to the cost.
	totals := catalog.Totals()
	golden(t, "metrics.golden", strings.NewReplacer(revision, "REVISION",
		fmt.Sprintf(`"input"} %d`, totals.Usage.InputTokens), `"input"} INPUT`,
		fmt.Sprintf(`"output"} %d`, totals.Usage.OutputTokens), `"output"} OUTPUT`,
		fmt.Sprintf("} %d\n", totals.Usage.Total()), "} INPUT+OUTPUT\n",
	).Replace(scrape(metrics)))
}

func TestWarnFindingsAreCountedAndTraced(t *testing.T) {
	metrics, recorder := telemetry.NewMetrics(), tracetest.NewSpanRecorder()
	catalog := open(t, metrics.Observer(), scripted.Answer("[10, 11]"))
	edit(t, catalog, "sizes.yaml", fmt.Sprintf(intent, "small")+"    on_fail: warn\n")
	traces := telemetry.Traces(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)))
	result := catalog.Run(t.Context(), "sizes", "x", engine.Observe(traces))

	want := fmt.Sprintf(`intentd_check_warnings_total{check="small",intent="sizes",model="test/configured",revision=%q} 1`+"\n", result.Revision)
	if series := scrape(metrics); !strings.Contains(series, want) || strings.Contains(series, "check_failures") {
		t.Errorf("want %sand no failures in:\n%s", want, series)
	}
	spans, attributes := recorder.Ended(), ""
	for _, attribute := range spans[len(spans)-1].Attributes() {
		attributes += fmt.Sprintf("%s=%s\n", attribute.Key, attribute.Value.String())
	}
	if !strings.Contains(attributes, `warned_checks=["small"]`) || !strings.Contains(attributes, result.ID) || strings.Contains(attributes, "too large") {
		t.Errorf("the call's span has:\n%s", attributes)
	}
}

func TestSeriesStayBoundedOverEdits(t *testing.T) {
	metrics := telemetry.NewMetrics()
	catalog := open(t, metrics.Observer())
	metrics.Follow(catalog)
	var counts []int
	for i := range 200 {
		edit(t, catalog, "sizes.yaml", fmt.Sprintf(intent, fmt.Sprint("check-", i)))
		catalog.Verify(t.Context(), "sizes", "x", "[10]")
		catalog.Run(t.Context(), fmt.Sprint("made-up-", i), "x")
		if i == 9 || i == 199 {
			counts = append(counts, strings.Count(scrape(metrics), "\n"))
		}
	}
	if series := scrape(metrics); counts[0] != counts[1] || !strings.Contains(series, "check-198") || !strings.Contains(series, "check-199") {
		t.Errorf("%d series after 10 edits, and %d after 200:\n%s", counts[0], counts[1], series)
	}

	must(t, os.Remove(filepath.Join(catalog.Dir(), "sizes.yaml")))
	edit(t, catalog, "other.yaml", "prompt: Hello.")
	if series := scrape(metrics); strings.Contains(series, "sizes") {
		t.Errorf("a removed intent still has series:\n%s", series)
	}
}

func TestTraces(t *testing.T) {
	const traceID, callerID = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	recorder := tracetest.NewSpanRecorder()
	catalog := open(t, telemetry.Traces(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))), script()...)
	request := httptest.NewRequest(http.MethodPost, "/", nil)
	request.Header.Set("Traceparent", "00-"+traceID+"-"+callerID+"-01")
	telemetry.ContinueTraces(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		catalog.Run(r.Context(), "sizes", "confidential", engine.UseJudge())
		catalog.Run(r.Context(), "sizes", "other", engine.WithCaller("shop"))
	})).ServeHTTP(httptest.NewRecorder(), request)

	var tree strings.Builder
	var show func(parent trace.SpanID, indent string)
	show = func(parent trace.SpanID, indent string) {
		for _, span := range recorder.Ended() {
			if span.Parent().SpanID() != parent || span.SpanContext().TraceID().String() != traceID {
				continue
			}
			fmt.Fprintf(&tree, "%s%s (%s, %s)\n", indent, span.Name(), span.SpanKind(), span.Status().Code)
			for _, attribute := range span.Attributes() {
				value := attribute.Value.String()
				if key := string(attribute.Key); key == "intentd.revision" || key == "intentd.call_id" || key == "intentd.cost_usd" || strings.HasSuffix(key, "put_tokens") {
					value = "..."
				}
				fmt.Fprintf(&tree, "%s  %s=%s\n", indent, attribute.Key, value)
			}
			show(span.SpanContext().SpanID(), indent+"    ")
		}
	}
	caller, err := trace.SpanIDFromHex(callerID)
	must(t, err)
	show(caller, "")
	golden(t, "traces.golden", tree.String())
}

func TestEachStepHasASpanAndTheWholeCountsOnce(t *testing.T) {
	metrics, recorder := telemetry.NewMetrics(), tracetest.NewSpanRecorder()
	catalog := open(t, metrics.Observer(), scripted.Answer("[1]"), scripted.Answer("[2]"))
	edit(t, catalog, "both.yaml", "steps: [{name: parts, run: sizes, each: '[1, 2]', input: 'part ${item}'}]\noutput: {fields: {all: {from: steps.parts}}}\n")
	traces := telemetry.Traces(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)))
	must(t, catalog.Run(t.Context(), "both", "x", engine.Observe(traces)).Err())

	paths, requests := map[trace.SpanID]string{}, []string{}
	for _, span := range recorder.Started() {
		path := paths[span.Parent().SpanID()] + "/" + span.Name()
		if paths[span.SpanContext().SpanID()] = path; span.SpanKind() == trace.SpanKindClient {
			requests = append(requests, path)
		}
	}
	const want = "/intent both/attempt/step parts/attempt/chat configured"
	if diff := cmp.Diff([]string{want, want}, requests); diff != "" || len(recorder.Ended()) != len(paths) {
		t.Errorf("%d of %d spans have ended\n%s", len(recorder.Ended()), len(paths), diff)
	}
	if series := scrape(metrics); strings.Count(series, "intentd_calls_total") != 1 {
		t.Errorf("want one call in:\n%s", series)
	}
}

func TestTracesAreExportedOnlyWhenAsked(t *testing.T) {
	received := make(chan string, 8)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { received <- r.URL.Path }))
	defer collector.Close()
	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL
	for variables, want := range map[string]string{
		"OTEL_SERVICE_NAME=orders":                     "off",
		endpoint + " OTEL_SDK_DISABLED=TRUE":           "off",
		endpoint + " OTEL_TRACES_EXPORTER=none":        "off",
		endpoint + " OTEL_TRACES_EXPORTER=zipkin":      "error",
		endpoint + " OTEL_EXPORTER_OTLP_PROTOCOL=grpc": "error",
		endpoint: "/v1/traces",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + collector.URL + "/in": "/in",
	} {
		t.Run(strings.ReplaceAll(variables, collector.URL, "URL"), func(t *testing.T) {
			for _, variable := range os.Environ() {
				if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OTEL_") {
					t.Setenv(name, "")
				}
			}
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			got := "off"
			if traces, err := telemetry.TracerProviderFromEnv(t.Context()); err != nil {
				got = "error"
			} else if traces != nil {
				open(t, telemetry.Traces(traces)).Verify(t.Context(), "sizes", "x", "[1]")
				must(t, traces.Shutdown(t.Context()))
				got = <-received
			}
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}
