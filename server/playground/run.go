package playground

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/playground/internal/folder"
)

type runRequest struct {
	buffer
	Source  string        `json:"source"` // of the replies: model, test or reply
	Test    string        `json:"test"`
	Reply   string        `json:"reply"`
	Input   jsonval.Value `json:"input"`
	Context jsonval.Value `json:"context"`
	Judge   bool          `json:"judge"`
}

// transcript is a run as the timeline shows it.
type transcript struct {
	ID       string `json:"id"`
	Scripted bool   `json:"scripted"`
	// Result and Answers are JSON as text, which keeps large numbers whole in a browser.
	Result   string        `json:"result"`
	Answers  []string      `json:"answers"` // one for each attempt; "" if its reply is not JSON
	Requests []sentRequest `json:"requests"`
	Failures []testFailure `json:"failures"` // of the test that was run
}

type sentRequest struct {
	Attempt int             `json:"attempt"`
	Judge   bool            `json:"judge"`
	Model   string          `json:"model"`
	Turns   []provider.Turn `json:"turns"`
	URL     string          `json:"url"`
	Body    string          `json:"body"` // the very bytes, if the provider can tell
	Reply   string          `json:"reply"`
}

// run runs the buffer, saved or not, and leaves the live revision as it is.
func (p *playground) run(r *http.Request, in runRequest) (transcript, *problem.Problem) {
	if err := folder.CheckPath(in.Path); err != nil {
		return transcript{}, fileProblem(in.Path, err)
	}
	revision, _ := p.catalog.Draft(folder.IntentName(in.Path), []byte(in.Text))
	if revision == nil {
		return transcript{}, problem.New(http.StatusUnprocessableEntity, "The intent cannot run yet. Fix the problems listed under the editor.")
	}

	var t transcript
	var run finishedRun
	watch := engine.Observe(t.observer(&run.call))
	options := []engine.Option{watch, engine.SkipCache(), engine.WithFacts(in.Context)}
	if in.Judge {
		options = append(options, engine.UseJudge())
	}
	switch in.Source {
	case "model":
		run.result = revision.Run(r.Context(), in.Input, options...)
	case "reply":
		run.result = revision.Verify(r.Context(), in.Input, in.Reply, options...)
	case "test":
		i := slices.IndexFunc(revision.Tests(), func(test loader.Test) bool { return test.Name == in.Test })
		if i < 0 {
			return t, problem.New(http.StatusUnprocessableEntity, "There is no test named %q. Choose another.", in.Test)
		}
		runTest := revision.RunLive
		if t.Scripted = revision.Tests()[i].Scripted; t.Scripted {
			runTest = revision.RunTest
		}
		tested := runTest(r.Context(), revision.Tests()[i], watch)
		run.result, t.Failures = tested.Result, failuresOf(tested)
	default:
		return t, problem.New(http.StatusBadRequest, "`source` is %q. Use model, test or reply.", in.Source)
	}

	result, err := run.result.MarshalJSON()
	if err != nil {
		return t, problem.New(http.StatusInternalServerError, "The result cannot be written as JSON: %v.", err)
	}
	p.runs.add(run)
	t.ID, t.Result, t.Answers = run.result.ID, string(result), make([]string, len(run.result.Attempts))
	for i, attempt := range run.result.Attempts {
		if answer := hidden.Get(attempt.Answer); !answer.IsNull() && !loop.Of(revision).IsText() {
			t.Answers[i] = answer.String()
		}
	}
	return t, nil
}

// observer records the requests in t, and what was asked in call.
func (t *transcript) observer(call *engine.Call) engine.Observer {
	return engine.Observer{
		OnReply: func(_ context.Context, request engine.Request, reply provider.Reply, _ error) {
			url, body, _ := request.Wire() // a request that cannot be written was not sent, and the result says why
			t.Requests = append(t.Requests, sentRequest{
				Attempt: request.Attempt, Judge: request.Judge, Model: request.Provider + "/" + request.Model,
				Turns: request.Turns(), URL: url, Body: string(body), Reply: reply.Text,
			})
		},
		OnResult: func(_ context.Context, asked engine.Call, _ engine.Result[json.RawMessage]) { *call = asked },
	}
}
