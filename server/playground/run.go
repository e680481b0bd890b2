package playground

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/internal/sse"
	"github.com/intentd/intentd/server/playground/internal/folder"
)

type runRequest struct {
	edits
	Key     string        `json:"key"`    // by which to stop it
	Source  string        `json:"source"` // of the replies: model, test or reply
	Test    string        `json:"test"`
	Reply   string        `json:"reply"`
	Input   jsonval.Value `json:"input"`
	Context jsonval.Value `json:"context"`
	Judge   bool          `json:"judge"`
}

// progress is an [engine.Event]. Its Value is JSON as text.
type progress struct {
	Attempt int            `json:"attempt"`
	Issues  []engine.Issue `json:"issues"`
	Path    string         `json:"path"`
	Text    string         `json:"text"`
	Value   string         `json:"value"`
	Step    string         `json:"step"`
	Done    int            `json:"done"`
	Of      int            `json:"of"`
}

// run runs the buffer, saved or not, and leaves the live revision as it is.
// It answers with the call's events, and last with its transcript.
func (p *playground) run(w http.ResponseWriter, r *http.Request, in runRequest) {
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	p.running.Store(in.Key, stop)
	defer p.running.Delete(in.Key)

	revision, test, refusal := p.toRun(in)
	if refusal != nil {
		refusal.Write(w)
		return
	}
	stream := sse.Open(w)
	defer stream.Close()

	t := newTranscript(revision)
	var run finishedRun
	watch := []engine.Option{
		engine.Observe(t.observer()),
		engine.Observe(engine.Observer{OnResult: func(_ context.Context, call engine.Call, _ engine.Result[json.RawMessage]) { run.call = call }}),
		// engine.Watch would warn of every file that does not stream.
		func(o *engine.Options) {
			o.Watcher = func(e engine.Event) {
				send(stream, string(e.Kind), progress{e.Attempt, e.Issues, e.Path, e.Text, string(e.Value), e.Step, e.Done, e.Of})
			}
		},
	}
	options := append(slices.Clip(watch), engine.SkipCache(), engine.WithFacts(in.Context))
	if _, err := loop.Of(revision).Models(); in.Judge && err == nil {
		options = append(options, engine.UseJudge())
	}
	switch in.Source {
	case "model":
		run.result = revision.Run(ctx, in.Input, options...)
	case "reply":
		run.result = loop.Of(revision).Paste(ctx, in.Input, in.Reply, options...)
	default:
		runTest := revision.RunLive
		if t.Scripted = test.Scripted; t.Scripted {
			runTest = revision.RunTest
		}
		tested := runTest(ctx, test, watch...)
		run.result, t.Failures = tested.Result, failuresOf(tested)
	}
	p.runs.add(run)
	result, _ := run.result.MarshalJSON() // fails only for an answer of an app's own type
	t.ID, t.Result = run.result.ID, string(result)
	send(stream, "transcript", t)
}

func (p *playground) toRun(in runRequest) (revision *loader.Revision, test loader.Test, _ *problem.Problem) {
	if err := folder.CheckPath(in.Path); err != nil {
		return nil, test, fileProblem(in.Path, err)
	}
	if revision, _ = p.catalog.DraftFile(in.Path, in.texts()); revision == nil {
		return nil, test, problem.New(http.StatusUnprocessableEntity, "The intent cannot run yet. Fix the problems listed under the editor.")
	}
	switch i := slices.IndexFunc(revision.Tests(), func(test loader.Test) bool { return test.Name == in.Test }); {
	case in.Source == "model" || in.Source == "reply":
		return revision, test, nil
	case in.Source != "test":
		return nil, test, problem.New(http.StatusBadRequest, "`source` is %q. Use model, test or reply.", in.Source)
	case i < 0:
		return nil, test, problem.New(http.StatusUnprocessableEntity, "There is no test named %q. Choose another.", in.Test)
	default:
		return revision, revision.Tests()[i], nil
	}
}

type stopRequest struct {
	Key string `json:"key"`
}

// stop ends a run, which then answers with all that it has done. To hang up would lose that.
func (p *playground) stop(_ *http.Request, in stopRequest) (struct{}, *problem.Problem) {
	if stop, running := p.running.Load(in.Key); running {
		stop.(context.CancelFunc)()
	}
	return struct{}{}, nil
}

func send(stream *sse.Stream, name string, data any) {
	encoded, _ := jsonv2.Marshal(data, jsontext.AllowInvalidUTF8(true)) // the page's types always encode
	stream.Send(sse.Event{Name: name, Data: encoded})
}
