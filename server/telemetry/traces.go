package telemetry

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
)

// Traces returns an observer that makes a span of each call, step, attempt, model
// request and judging. Model requests follow the GenAI conventions.
func Traces(provider trace.TracerProvider) engine.Observer {
	t := &tracer{provider.Tracer("github.com/intentd/intentd", trace.WithSchemaURL(semconv.SchemaURL))}
	return engine.Observer{
		OnCall: t.startCall, OnResult: t.endCall,
		OnStep: t.startCall, OnStepEnd: t.endCall,
		OnAttempt: t.startAttempt, OnAttemptEnd: t.endAttempt,
		OnRequest: t.startRequest, OnReply: t.endRequest,
		OnJudge: t.startJudge, OnJudgeEnd: t.endJudge,
	}
}

type tracer struct{ trace.Tracer }

// start also files the span under t, since the current span at the end of a
// step may be the caller's or another observer's.
func (t *tracer) start(ctx context.Context, name string, options ...trace.SpanStartOption) context.Context {
	ctx, span := t.Start(ctx, name, options...)
	return context.WithValue(ctx, t, span)
}

// end ends the step's span, which describe fills in if it is being recorded.
func (t *tracer) end(ctx context.Context, describe func(trace.Span)) {
	if span, ok := ctx.Value(t).(trace.Span); ok {
		if span.IsRecording() {
			describe(span)
		}
		span.End()
	}
}

func (t *tracer) startCall(ctx context.Context, call engine.Call) context.Context {
	about := []attribute.KeyValue{
		attribute.String("intentd.intent", call.Intent),
		attribute.String("intentd.call_id", call.ID),
		attribute.String("intentd.revision", call.Revision),
	}
	if call.Caller != "" {
		about = append(about, attribute.String("intentd.caller", call.Caller))
	}
	if call.Step != "" {
		return t.start(ctx, "step "+call.Step, trace.WithAttributes(about...))
	}
	return t.start(ctx, "intent "+intentLabel(call), trace.WithAttributes(about...))
}

func (t *tracer) endCall(ctx context.Context, _ engine.Call, result engine.Result[json.RawMessage]) {
	t.end(ctx, func(span trace.Span) {
		span.SetAttributes(
			attribute.String("intentd.outcome", string(result.Outcome)),
			attribute.String("intentd.ending", string(result.Ending)),
			attribute.Int("intentd.attempts", len(result.Attempts)),
			attribute.Int("intentd.model_calls", result.ModelCalls),
			attribute.Bool("intentd.from_cache", result.FromCache),
			attribute.Bool("intentd.judged", result.Judged),
			checkNames("intentd.failed_checks", result.Issues),
			checkNames("intentd.warned_checks", result.WarnIssues),
		)
		if result.CostUSD != nil {
			span.SetAttributes(attribute.Float64("intentd.cost_usd", *result.CostUSD))
		}
		if result.Outcome == engine.Failed {
			fail(span, string(result.Ending))
		}
	})
}

func (t *tracer) startAttempt(ctx context.Context, number int) context.Context {
	return t.start(ctx, "attempt", trace.WithAttributes(attribute.Int("intentd.attempt", number)))
}

func (t *tracer) endAttempt(ctx context.Context, attempt engine.Attempt) {
	t.end(ctx, func(span trace.Span) {
		span.SetAttributes(attribute.Bool("intentd.passed", attempt.Passed), checkNames("intentd.failed_checks", attempt.Issues))
	})
}

func (t *tracer) startJudge(ctx context.Context) context.Context { return t.start(ctx, "judge") }

func (t *tracer) endJudge(ctx context.Context, problems []engine.Issue) {
	t.end(ctx, func(span trace.Span) { span.SetAttributes(attribute.Int("intentd.problems", len(problems))) })
}

func (t *tracer) startRequest(ctx context.Context, request engine.Request) context.Context {
	return t.start(ctx, "chat "+request.Model, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		semconv.GenAIOperationNameChat, providerName(request.Provider), semconv.GenAIRequestModel(request.Model),
	))
}

func (t *tracer) endRequest(ctx context.Context, request engine.Request, reply provider.Reply, err error) {
	t.end(ctx, func(span trace.Span) {
		if temperature := request.Params.Temperature; temperature != nil {
			span.SetAttributes(semconv.GenAIRequestTemperature(*temperature))
		}
		if topP := request.Params.TopP; topP != nil {
			span.SetAttributes(semconv.GenAIRequestTopP(*topP))
		}
		if request.MaxOutputTokens > 0 {
			span.SetAttributes(semconv.GenAIRequestMaxTokens(request.MaxOutputTokens))
		}
		if err != nil {
			fail(span, faultOf(err))
			return
		}
		span.SetAttributes(
			semconv.GenAIResponseFinishReasons(stopOf(reply)),
			semconv.GenAIUsageInputTokens(reply.Usage.InputTokens),
			semconv.GenAIUsageOutputTokens(reply.Usage.OutputTokens),
			semconv.GenAIUsageCacheReadInputTokens(reply.Usage.CachedTokens),
			semconv.GenAIUsageReasoningOutputTokens(reply.Usage.ReasoningTokens),
		)
		if reply.Model != "" {
			span.SetAttributes(semconv.GenAIResponseModel(fmt.Sprintf("%.128s", reply.Model))) // a reply can claim anything
		}
	})
}

// providerName uses the conventions' name for a provider, where it differs from ours.
func providerName(name string) attribute.KeyValue {
	switch name {
	case "gemini":
		return semconv.GenAIProviderNameGCPGemini
	case "azure":
		return semconv.GenAIProviderNameAzureAIOpenAI
	default:
		return semconv.GenAIProviderNameKey.String(name)
	}
}

func fail(span trace.Span, kind string) {
	span.SetAttributes(semconv.ErrorTypeKey.String(kind))
	span.SetStatus(codes.Error, kind)
}

func checkNames(key string, issues []engine.Issue) attribute.KeyValue {
	names := make([]string, len(issues))
	for i, issue := range issues {
		names[i] = issue.Check
	}
	slices.Sort(names)
	return attribute.StringSlice(key, slices.Compact(names))
}
