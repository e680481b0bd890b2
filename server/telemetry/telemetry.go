// Package telemetry gives a catalog Prometheus metrics and OpenTelemetry traces.
//
// Both are observers, passed to loader.WithObserver: [Metrics.Observer] and
// [Traces]. Neither records an input, a reply or the message of a finding.
// An app that does not import this package links neither library.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"

	"github.com/intentd/intentd/provider"
)

// TracerProviderFromEnv returns a provider that exports over OTLP/HTTP as the
// standard OTEL_ variables say, or nil if they ask for no traces. Shut it down
// before the program ends, to send the last spans.
func TracerProviderFromEnv(ctx context.Context) (*sdktrace.TracerProvider, error) {
	exporterName, endpoint, protocol := strings.ToLower(os.Getenv("OTEL_TRACES_EXPORTER")), otlpSetting("ENDPOINT"), otlpSetting("PROTOCOL")
	switch {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), exporterName == "none", exporterName == "" && endpoint == "":
		return nil, nil
	case exporterName != "" && exporterName != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %s; set it to otlp or none", exporterName)
	case protocol == "grpc":
		return nil, errors.New("traces are sent over HTTP, not gRPC; set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf and use the collector's HTTP port, usually 4318")
	}
	service, err := resource.New(ctx, resource.WithAttributes(semconv.ServiceName("intentd")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting the trace exporter: %w", err)
	}
	return sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service)), nil
}

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// ContinueTraces makes the calls of a request part of the trace that its
// traceparent header names. An app that uses otelhttp has no need of it.
func ContinueTraces(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))))
	})
}

// faultOf sorts the errors of model requests into a few fixed names.
func faultOf(err error) string {
	switch described, ok := errors.AsType[*provider.Error](err); {
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case ok:
		return string(described.Fault)
	default:
		return string(provider.Unavailable)
	}
}

// stopOf holds an app's own provider to the four reasons to stop.
func stopOf(reply provider.Reply) string {
	if reply.Stop == provider.Complete || reply.Stop == provider.CutOff || reply.Stop == provider.Refused {
		return string(reply.Stop)
	}
	return string(provider.Interrupted)
}
