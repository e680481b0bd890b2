package gemini

import (
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

// joiner joins responses that each hold the next parts.
type joiner struct {
	response, candidate jsonval.Value
	spoke, reasoned     bool
}

func newJoiner() wire.Joiner { return new(joiner) }

func (j *joiner) Add(response jsonval.Value) (string, wire.Stage) {
	candidate := wire.First(response.Get("candidates"))
	j.response = wire.Keep(j.response, response, "modelVersion", "usageMetadata", "promptFeedback")
	j.candidate = wire.Keep(j.candidate, candidate, "finishReason", "finishMessage", "continuationToken")

	text, reasoned := textOf(candidate)
	j.spoke, j.reasoned = j.spoke || candidate.Kind() == jsonval.Object, j.reasoned || reasoned
	reason := wire.String(candidate.Get("finishReason"))
	if reason != "" && reason != "FINISH_REASON_UNSPECIFIED" || continuationOf(response) != "" || wire.String(response.Get("promptFeedback").Get("blockReason")) != "" {
		return text, wire.MayEnd
	}
	return text, wire.Writing
}

func (j *joiner) Envelope(text string) jsonval.Value {
	if !j.spoke {
		return j.response
	}
	parts := []jsonval.Value{jsonval.Builder{}.Text("text", text).Value()}
	if j.reasoned {
		parts = append(parts, jsonval.Builder{}.With("thought", jsonval.NewBool(true)).Value())
	}
	content := jsonval.Builder{}.With("parts", jsonval.NewArray(parts...)).Value()
	return j.response.With("candidates", jsonval.NewArray(j.candidate.With("content", content)))
}

// after returns the request for the segment that follows those texts.
func after(texts []string, req *provider.Request) *provider.Request {
	if req.Watcher == nil {
		return req
	}
	next := *req
	next.Watcher = laterSegment{req.Watcher, texts}
	return &next
}

// laterSegment watches a segment whose retry leaves the earlier ones standing.
type laterSegment struct {
	provider.Watcher
	earlier []string
}

func (s laterSegment) Restart() {
	s.Watcher.Restart()
	for _, text := range s.earlier {
		s.Append(text)
	}
}
