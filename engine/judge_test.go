package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

func TestWhenTheJudgeRuns(t *testing.T) {
	const runs, skipped, warned = "runs", "skipped", "warned"
	for _, c := range []struct {
		engine, file   spec.JudgeMode
		unasked, asked string
	}{
		{"", spec.OnRequest, skipped, runs},
		{"", spec.Always, runs, runs},
		{"", spec.Never, skipped, skipped},
		{spec.Always, spec.OnRequest, runs, runs},
		{spec.Always, spec.Never, runs, runs},
		{spec.Never, spec.OnRequest, skipped, warned},
		{spec.Never, spec.Always, warned, warned},
		{spec.Never, spec.Never, skipped, skipped},
	} {
		calls := 0
		catalog := open(t, orders+"judge: "+string(c.file), model(says(good)), spec.Config{JudgeMode: c.engine},
			loader.WithJudge(func(context.Context, engine.JudgeCase) ([]string, error) { calls++; return nil, nil }))
		for want, options := range map[*string][]engine.Option{&c.unasked: nil, &c.asked: {engine.UseJudge()}} {
			calls = 0
			r := catalog.Run(t.Context(), "it", "x", options...)
			equal(t, fmt.Sprint(c, len(options)), []bool{r.Success, r.Judged, calls == 1, len(r.Warnings) == 1}, []bool{true, *want == runs, *want == runs, *want == warned})
		}
	}
}

func TestVerdicts(t *testing.T) {
	const failed, unjudged = "failed attempts=1 calls=2 1:judge/judge", "passed attempts=1 calls=3"
	for name, c := range map[string]struct {
		verdicts        []step
		strict, lenient string
	}{
		"passes":             {[]step{says(passes)}, "passed attempts=1 calls=2", ""},
		"fenced":             {[]step{says("```json\n" + passes + "\n```")}, "passed attempts=1 calls=2", ""},
		"two problems":       {[]step{says(`{"passes":false,"problems":["A.","B."]}`)}, failed + " 1:judge/judge", ""},
		"no reason":          {[]step{says(`{"passes":false,"problems":[]}`)}, failed, ""},
		"passes yet objects": {[]step{says(`{"passes":true,"problems":["A."]}`)}, failed, ""},
		"objects in a text":  {[]step{says(`{"passes":true,"problems":"A."}`)}, failed, ""},
		"no verdict":         {[]step{says(`{"problems":[]}`)}, failed, ""},
		"verdict as text":    {[]step{says(`{"passes":"true"}`)}, failed, ""},
		"other JSON":         {[]step{says(`false`)}, failed, ""},
		"no in broken JSON":  {[]step{says(`{"passes":false,"passes":false}`)}, failed, ""},
		"pass taken back":    {[]step{says(passes + " was the format; it fails."), says(objects)}, "failed attempts=1 calls=3 1:judge/judge", ""},
		"readable next time": {[]step{says("Looks fine!"), says(passes)}, "passed attempts=1 calls=3", ""},
		"never readable":     {[]step{says("Looks fine!")}, "failed attempts=0 calls=3 1:judge/judge", unjudged},
		"cut off":            {[]step{stops(provider.CutOff, passes)}, "failed attempts=0 calls=3 1:judge/judge", unjudged},
		"provider fails":     {[]step{fails(provider.Unavailable)}, "failed attempts=0 calls=1 1:provider/provider", "passed attempts=1 calls=1"},
	} {
		t.Run(name, func(t *testing.T) {
			steps := append([]step{says(good)}, c.verdicts...)
			const intent = orders + "limits: {attempts: 1}\njudge: {mode: always, on_unreadable: %s}"
			expect(t, run(t, fmt.Sprintf(intent, "fail"), model(steps...)), c.strict)

			var log bytes.Buffer
			r := open(t, fmt.Sprintf(intent, "pass"), model(steps...), spec.Config{}, loader.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))).Run(t.Context(), "it", "x")
			if c.lenient == "" {
				expect(t, r, c.strict)
				return
			}
			expect(t, r, c.lenient)
			equal(t, "judged", r.Judged, false)
			contains(t, fmt.Sprint(r.Warnings), "not judged")
			contains(t, log.String(), "unjudged")
		})
	}
}

func TestJudgeSeesOnlyAnswersThatPassedAndIsBilledToTheCall(t *testing.T) {
	m := model(says(invalid), says(other), says(objects), says(good), says(passes))
	r := run(t, orders, m, engine.UseJudge())
	expect(t, r, "passed attempts=3 calls=5 1:verification/schema 2:judge/judge")
	equal(t, "usage", r.Usage, provider.Usage{InputTokens: 500, OutputTokens: 50, CachedTokens: 100, ReasoningTokens: 25})
	for _, attempt := range r.Attempts {
		equal(t, "attempt's usage", attempt.Usage, billed)
	}
	equal(t, "raw output", r.RawOutput, good)
	contains(t, m.lastTurn(4), "Wrong SKU.")
}

func TestALimitIsNoUnreadableVerdict(t *testing.T) {
	r := run(t, orders+"judge: {mode: always, on_unreadable: pass}", model(says(good)), engine.WithLimits(spec.Limits{ModelCalls: 1}))
	expect(t, r, "failed attempts=0 calls=1 1:guardrail/model_calls")
}

func TestJudgeModel(t *testing.T) {
	for _, c := range []struct {
		file   string
		engine []string
		want   string
	}{{"", nil, "first"}, {"", []string{"a/engines"}, "engines"}, {", model: a/files", []string{"a/engines"}, "files"}} {
		m := model(says(good), says(passes))
		open(t, orders+"model: [a/first, a/second]\njudge: {mode: always"+c.file+"}", m, spec.Config{JudgeModels: c.engine}).Run(t.Context(), "it", "x")
		equal(t, "judge's model", m.requests[1].Model, c.want)
	}
}

func TestCustomJudge(t *testing.T) {
	catalog := open(t, orders+"judge: {mode: always, criteria: Be exact.}\nlimits: {attempts: 1}", model(says(good)), spec.Config{},
		loader.WithJudge(func(_ context.Context, c engine.JudgeCase) ([]string, error) {
			if c.Input.String() == `"break"` {
				return nil, errors.New("down")
			}
			return []string{c.Criteria + c.Answer.String()}, nil
		}))
	r := catalog.Run(t.Context(), "it", "x")
	expect(t, r, "failed attempts=1 calls=1 1:judge/judge")
	equal(t, "problem", r.FailureSummary, "Be exact."+good)
	expect(t, catalog.Run(t.Context(), "it", "break"), "failed attempts=0 calls=1 1:judge/judge")
}
