// Package llamacpp tests against a real llama.cpp server, whose address is in
// INTENTD_LLAMACPP_URL. An untrained model is best: its answers are the
// well-formed nonsense that the checks exist to catch.
package llamacpp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/cmd/intentd/cli"
	"github.com/intentd/intentd/e2e/internal/watched"
	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/anthropic"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
	"github.com/intentd/intentd/spec"
)

func useServer(t *testing.T) {
	t.Helper()
	url := os.Getenv("INTENTD_LLAMACPP_URL")
	if url == "" {
		t.Skip("INTENTD_LLAMACPP_URL is not set")
	}
	t.Setenv("OPENAI_BASE_URL", url+"/v1")
	t.Setenv("ANTHROPIC_BASE_URL", url)
	for _, key := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(key, "")
	}
}

// holds reads a value strictly and applies a condition: a second opinion that shares no code with the product.
func holds[T any](condition func(T) bool) func([]byte) bool {
	return func(value []byte) bool {
		decoder := json.NewDecoder(bytes.NewReader(value))
		decoder.DisallowUnknownFields()
		var decoded T
		return decoder.Decode(&decoded) == nil && !bytes.Contains(value, []byte(`":null`)) && condition(decoded)
	}
}

type score struct {
	Part  string
	Score *float64
}

var independentChecks = map[string]func([]byte) bool{
	"codes": holds(func(v struct {
		Unanchored string
		Digits     *string
		Urgent     *bool
	}) bool {
		return strings.ContainsAny(v.Unanchored, "abcdefghijklm") && len([]rune(v.Unanchored)) <= 12 &&
			(v.Digits == nil || regexp.MustCompile(`^[0-9][0-9]$`).MatchString(*v.Digits))
	}),
	"scores": holds(func(v []score) bool {
		return (len(v) == 1 || len(v) == 2 && v[0].Part != v[1].Part) && !slices.ContainsFunc(v, func(s score) bool {
			return s.Score == nil || *s.Score < 0 || !slices.Contains([]string{"start", "middle", "end"}, s.Part)
		})
	}),
	"range": holds(func(v struct {
		Low, High *int
		Unit      string
	}) bool {
		return v.Low != nil && v.High != nil && 0 <= *v.Low && *v.Low < *v.High && *v.High <= 9 && (v.Unit == "kg" || v.Unit == "g")
	}),
	"label": holds(func(v string) bool { return v == "friendly" || v == "unfriendly" }),
}

func TestNoiseNeverPassesWrongly(t *testing.T) {
	useServer(t)
	for model, callsEach := range map[string]int{"openai/noise": 50, "anthropic/noise": 5} {
		catalog, err := loader.OpenFS(os.DirFS("testdata"), loader.WithModels(model))
		if err != nil {
			t.Fatal(err)
		}
		defer catalog.Close()
		for name, valid := range independentChecks {
			for i := range callsEach {
				r := catalog.Run(t.Context(), name, fmt.Sprint("Sample ", i), engine.WithLimits(spec.Limits{OutputTokens: 150}))
				if len(r.Attempts) == 0 || slices.ContainsFunc(r.Issues, func(issue engine.Issue) bool { return issue.Check == engine.CheckProvider }) {
					t.Fatalf("%s on %s: the server did not accept a request: %s", name, model, r.FailureSummary)
				}
				if r.Success && !valid(r.Value) {
					t.Errorf("%s on %s passed %s", name, model, r.Value)
				}
			}
		}
		totals := catalog.Totals()
		t.Logf("%s: %+v", model, totals)
		// Without both passes and repairs, the independent check would have shown nothing.
		if totals.Usage.OutputTokens == 0 || model == "openai/noise" && (totals.Passed == 0 || totals.ModelCalls == totals.Calls) {
			t.Errorf("%s: %+v", model, totals)
		}
	}
}

func TestLiveTests(t *testing.T) {
	useServer(t)
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), strings.Fields("test range --live --repeat 10 --dir testdata --model openai/a --model openai/b --json"), nil, &stdout, &stderr)
	var report struct {
		Models []struct {
			Runs       int
			PassRate   float64 `json:"pass_rate"`
			MeanTokens float64 `json:"mean_tokens"`
		}
	}
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil || code > 1 || len(report.Models) != 2 {
		t.Fatalf("exit %d, %v\n%s%s", code, err, &stdout, &stderr)
	}
	for _, model := range report.Models {
		if model.Runs != 10 || model.PassRate == 0 || model.MeanTokens == 0 {
			t.Errorf("%+v", model)
		}
	}
}

func TestStreams(t *testing.T) {
	useServer(t)
	config := transport.Config{BaseURL: os.Getenv("INTENTD_LLAMACPP_URL")}
	t.Run("openai", func(t *testing.T) { watched.Check(t, openai.New(config, openai.WithFlavor(openai.LlamaCpp))) })
	// The server's Messages API holds a model to no schema, so only this makes two replies alike.
	config.ExtraBody = json.RawMessage(`{"temperature":0}`)
	t.Run("anthropic", func(t *testing.T) { watched.SameReply(t, anthropic.New(config)) })
}
