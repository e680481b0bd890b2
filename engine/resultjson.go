package engine

import (
	"encoding/json"
	"strconv"

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

// MarshalJSON writes the result as every interface shows it: what is absent
// is null, and an empty list is []. It is spelled out because a service
// writes one for each call, and reflection was most of what serving added.
func (r Result[T]) MarshalJSON() ([]byte, error) {
	const fixedBytes, copiesOfTheAnswer = 800, 4 // the value, and the reply twice with its escapes
	w := &jsonWriter{json: make([]byte, 0, fixedBytes+copiesOfTheAnswer*len(r.RawOutput))}
	w.text(`{"intent":`, r.Intent)
	w.text(`,"revision":`, r.Revision)
	w.text(`,"outcome":`, string(r.Outcome))
	w.flag(`,"success":`, r.Success)
	var value *T
	if r.Success {
		value = &r.Value
	}
	r.writeAnswer(w, `,"value":`, value)
	r.writeAnswer(w, `,"held":`, r.Held)
	r.writeAnswer(w, `,"fallback":`, r.Fallback)
	writeList(w, `,"issues":`, r.Issues, (*jsonWriter).issue)
	writeList(w, `,"attempts":`, r.Attempts, (*jsonWriter).attempt)
	writeList(w, `,"adjustments":`, r.Adjustments, (*jsonWriter).adjustment)
	w.text(`,"provider":`, r.Provider)
	w.text(`,"model":`, r.Model)
	w.text(`,"raw_output":`, r.RawOutput)
	w.usage(r.Usage)
	var cost, summary jsonval.Value
	if r.CostUSD != nil {
		cost = jsonval.NewFloat(*r.CostUSD)
	}
	if !r.Success {
		summary = jsonval.NewString(r.FailureSummary)
	}
	w.value(`,"cost_usd":`, cost)
	w.count(`,"model_calls":`, r.ModelCalls)
	w.flag(`,"judged":`, r.Judged)
	w.flag(`,"from_cache":`, r.FromCache)
	w.count(`,"elapsed_ms":`, int(r.ElapsedMS))
	writeList(w, `,"warnings":`, r.Warnings, func(w *jsonWriter, warning *string) { w.text("", *warning) })
	w.value(`,"failure_summary":`, summary)
	return append(w.json, '}'), w.err
}

// writeAnswer writes an app's value by the same rules that read it.
func (r *Result[T]) writeAnswer(w *jsonWriter, key string, answer *T) {
	if raw, untyped := any(answer).(*json.RawMessage); answer == nil {
		w.raw(key, nil)
	} else if untyped {
		w.raw(key, *raw)
	} else if value, err := gotype.Encode(*answer, r.shape); err != nil {
		w.err = err
	} else {
		w.value(key, value)
	}
}

// jsonWriter appends values, each after a piece of JSON that leads up to it.
type jsonWriter struct {
	json []byte
	err  error
}

func (w *jsonWriter) value(lead string, v jsonval.Value) {
	w.json = v.AppendJSON(append(w.json, lead...))
}
func (w *jsonWriter) text(lead, s string)      { w.value(lead, jsonval.NewString(s)) }
func (w *jsonWriter) flag(lead string, b bool) { w.value(lead, jsonval.NewBool(b)) }
func (w *jsonWriter) end()                     { w.json = append(w.json, '}') }

func (w *jsonWriter) count(lead string, n int) {
	w.json = strconv.AppendInt(append(w.json, lead...), int64(n), 10)
}

func (w *jsonWriter) raw(lead string, raw json.RawMessage) {
	if len(raw) == 0 {
		w.value(lead, jsonval.Value{})
	} else {
		w.json = append(append(w.json, lead...), raw...)
	}
}

func writeList[Item any](w *jsonWriter, lead string, items []Item, write func(*jsonWriter, *Item)) {
	w.json = append(append(w.json, lead...), '[')
	for i := range items {
		if i > 0 {
			w.json = append(w.json, ',')
		}
		write(w, &items[i])
	}
	w.json = append(w.json, ']')
}

func (w *jsonWriter) issue(issue *Issue) {
	w.text(`{"source":`, string(issue.Source))
	w.count(`,"attempt":`, issue.Attempt)
	w.text(`,"message":`, issue.Message)
	w.text(`,"path":`, issue.Path)
	w.text(`,"check":`, issue.Check)
	w.end()
}

func (w *jsonWriter) attempt(attempt *Attempt) {
	w.count(`{"number":`, attempt.Number)
	w.text(`,"provider":`, attempt.Provider)
	w.text(`,"model":`, attempt.Model)
	w.flag(`,"passed":`, attempt.Passed)
	w.text(`,"raw_output":`, attempt.RawOutput)
	w.usage(attempt.Usage)
	w.count(`,"elapsed_ms":`, int(attempt.ElapsedMS))
	writeList(w, `,"issues":`, attempt.Issues, (*jsonWriter).issue)
	w.end()
}

func (w *jsonWriter) adjustment(adjustment *Adjustment) {
	w.text(`{"path":`, adjustment.Path)
	w.raw(`,"from":`, adjustment.From)
	w.raw(`,"to":`, adjustment.To)
	w.text(`,"reason":`, adjustment.Reason)
	w.end()
}

func (w *jsonWriter) usage(usage provider.Usage) {
	w.count(`,"usage":{"input_tokens":`, usage.InputTokens)
	w.count(`,"output_tokens":`, usage.OutputTokens)
	w.count(`,"cached_tokens":`, usage.CachedTokens)
	w.count(`,"cache_write_tokens":`, usage.CacheWriteTokens)
	w.count(`,"reasoning_tokens":`, usage.ReasoningTokens)
	w.end()
}
