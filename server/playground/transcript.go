package playground

import (
	"context"
	"fmt"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
)

// transcript is a run as the timeline shows it.
type transcript struct {
	ID       string `json:"id"`
	Revision string `json:"revision"`
	Tables   string `json:"tables"` // the version of the rows
	Scripted bool   `json:"scripted"`
	// Result is JSON as text, which keeps large numbers whole in a browser.
	Result   string        `json:"result"`
	Requests []sentRequest `json:"requests"`
	Failures []testFailure `json:"failures"` // of the test that was run
	// Reads has the fields of the answer that each rule reads, by intent and rule.
	Reads map[string]map[string][]string `json:"reads"`
}

type sentRequest struct {
	Step    string          `json:"step"` // such as /parts/0, or "" for the intent's own
	Attempt int             `json:"attempt"`
	Judge   bool            `json:"judge"`
	Model   string          `json:"model"`
	Turns   []provider.Turn `json:"turns"`
	URL     string          `json:"url"`
	Body    string          `json:"body"` // the very bytes, if the provider can tell
	Reply   string          `json:"reply"`
}

func newTranscript(revision *loader.Revision) *transcript {
	pipeline := loop.Of(revision).Pipeline
	t := &transcript{Revision: revision.ID(), Tables: pipeline.TablesRevision, Reads: map[string]map[string][]string{}}
	t.noteReads(pipeline)
	return t
}

func (t *transcript) noteReads(pipeline *loop.Pipeline) {
	t.Reads[pipeline.Name] = pipeline.Program.FieldsRead()
	for _, step := range pipeline.Steps {
		if t.Reads[step.Pipeline.Name] == nil {
			t.noteReads(step.Pipeline)
		}
	}
}

type stepKey struct{}

func stepOf(ctx context.Context) string {
	step, _ := ctx.Value(stepKey{}).(string)
	return step
}

// observer records the requests.
func (t *transcript) observer() engine.Observer {
	return engine.Observer{
		OnStep: func(ctx context.Context, call engine.Call) context.Context {
			return context.WithValue(ctx, stepKey{}, fmt.Sprintf("%s/%s/%d", stepOf(ctx), call.Step, call.Item))
		},
		OnReply: func(ctx context.Context, request engine.Request, reply provider.Reply, _ error) {
			url, body, _ := request.Wire() // a request that cannot be written was not sent, and the result says why
			t.Requests = append(t.Requests, sentRequest{
				Step: stepOf(ctx), Attempt: request.Attempt, Judge: request.Judge, Model: request.Provider + "/" + request.Model,
				Turns: request.Turns(), URL: url, Body: string(body), Reply: reply.Text,
			})
		},
	}
}
