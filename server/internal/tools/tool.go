package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/server/internal/describe"
)

// MCP passes objects, so any other input or answer goes inside one, under these names.
const (
	inputField  = "input"
	outputField = "value"
)

// wrapping is the size of what the arguments may have around an input.
const wrapping = len("{" + inputField + ":}")

// tool is one revision of an intent.
type tool struct {
	catalog *loader.Catalog // makes the calls, so that trials and the off switch hold for them
	intent  *loader.Revision
	client  Client
	logger  *slog.Logger
}

func (t *tool) wrapsInput() bool { return loop.Of(t.intent).InputShape().Types != schema.Object }

// An answer is never null, even if its schema allows that.
func (t *tool) wrapsOutput() bool { return !loop.Of(t.intent).OutputShape().Is(schema.Object) }

func (t *tool) definition(name string) *mcp.Tool {
	input := describe.Schema(loop.Of(t.intent).Input)
	if loop.Of(t.intent).Input == nil {
		input = describe.Object{}.Text("description", "Text, or any JSON value.").Value()
	}
	return &mcp.Tool{
		Name:         name,
		Title:        t.intent.Name(),
		Description:  cmp.Or(t.intent.Description(), "Run the intent "+t.intent.Name()+"."),
		InputSchema:  objectSchema(input, t.wrapsInput(), inputField),
		OutputSchema: objectSchema(describe.Output(loop.Of(t.intent).Pipeline), t.wrapsOutput(), outputField),
		Annotations:  &mcp.ToolAnnotations{ReadOnlyHint: true},
	}
}

// objectSchema returns a schema in the form that clients insist on: its type
// is "object", and each of its properties is an object too.
func objectSchema(document jsonval.Value, wrap bool, field string) json.RawMessage {
	if wrap {
		inner, definitions := describe.Rebase(document, "#/properties/"+field, "#/$defs/")
		outer := describe.Closed(describe.Object{}.With(field, inner), field)
		if len(definitions) > 0 {
			outer = outer.Nest("$defs", definitions)
		}
		return outer.Value().AppendJSON(nil)
	}
	if properties, ok := document.Lookup("properties"); ok {
		document = document.With("properties", describe.MapMembers(properties, func(_ string, s jsonval.Value) jsonval.Value {
			return describe.AsObject(s)
		}))
	}
	return document.With("type", jsonval.NewString("object")).AppendJSON(nil)
}

func (t *tool) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if httpRequest, ok := ctx.Value(requestKey{}).(context.Context); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(httpRequest, cancel)()
	}
	input, mistake := t.readArguments(request.Params.Arguments)
	if mistake != "" {
		return toolError(mistake), nil
	}
	options := []engine.Option{engine.HideErrors()}
	if t.client.Admit != nil {
		option, refusal := t.client.Admit(ctx)
		if refusal != nil {
			return toolError(refusal.Detail), nil
		}
		options = append(options, option)
	}
	result := t.catalog.Run(ctx, t.intent.Name(), input, options...)
	if !result.Success {
		t.logFault(ctx, &result.Report)
		failed := toolError(explain(&result.Report))
		failed.Meta = metaOf(&result.Report)
		return failed, nil
	}

	answer := result.Value
	if t.wrapsOutput() {
		answer = slices.Concat([]byte(`{"`+outputField+`":`), answer, []byte("}"))
	}
	text := string(answer)
	if loop.Of(t.intent).IsText() {
		if err := json.Unmarshal(result.Value, &text); err != nil {
			return nil, fmt.Errorf("reading the answer's text: %w", err)
		}
	}
	passed := &mcp.CallToolResult{Meta: metaOf(&result.Report), Content: []mcp.Content{&mcp.TextContent{Text: text}}, StructuredContent: answer}
	if len(result.WarnIssues) > 0 {
		passed.Content = append(passed.Content, &mcp.TextContent{Text: "The answer passed, with warnings from these checks: " + places(result.WarnIssues) + "."})
	}
	return passed, nil
}

func metaOf(report *engine.Report) mcp.Meta {
	type warning struct {
		Check string `json:"check"`
		Path  string `json:"path"`
	}
	warnings := []warning{}
	for _, issue := range report.WarnIssues {
		warnings = append(warnings, warning{issue.Check, issue.Path})
	}
	return mcp.Meta{"intentd/id": report.ID, "intentd/ending": report.Ending, "intentd/warn_issues": warnings}
}

// places names the first few issues' checks and paths. Their messages may hold what only the app should know.
func places(issues []engine.Issue) string {
	const most = 10
	var named []string
	for _, issue := range issues[:min(len(issues), most)] {
		if issue.Path != "" {
			issue.Check += " at " + jsonval.Dotted(issue.Path)
		}
		named = append(named, issue.Check)
	}
	if rest := len(issues) - most; rest > 0 {
		named = append(named, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(named, ", ")
}

func (t *tool) readArguments(raw json.RawMessage) (input jsonval.Value, mistake string) {
	text := cmp.Or(string(raw), "{}")
	if jsonval.Weigh(text).Size > engine.MaxInputBytes+wrapping {
		return input, fmt.Sprintf("The arguments are larger than the limit of %d MiB. Send less, or split it over several calls.", engine.MaxInputBytes>>20)
	}
	arguments, err := jsonval.ParseWrapper(text)
	if err != nil {
		return input, fmt.Sprintf("The arguments are not usable JSON: %v.", err)
	}
	if !t.wrapsInput() {
		return arguments, ""
	}
	input, given := arguments.Lookup(inputField)
	if !given || len(arguments.Members()) > 1 {
		return input, "This tool takes exactly one argument, `" + inputField + "`. Put everything in that."
	}
	return input, ""
}

func toolError(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// explain says why a call did not pass. It quotes only messages about the
// arguments or the set-up. Any other may hold the unchecked answer, what a
// validator knows or a provider's error, so of those it gives the check's name.
func explain(report *engine.Report) string {
	var messages, checks []string
	for _, issue := range report.Issues {
		if issue.Attempt == report.Issues[len(report.Issues)-1].Attempt && !slices.Contains(checks, issue.Check) {
			checks = append(checks, issue.Check)
		}
		if issue.Source == engine.FromInput || issue.Source == engine.FromGuardrail {
			messages = append(messages, issue.Message)
		}
	}
	switch named := strings.Join(checks, ", "); report.Ending {
	case engine.EndReview:
		return "The answer needs a person's review (" + named + "), so it is not given. Tell the user, with the call's id: " + report.ID + "."
	case engine.EndChecksFailed, engine.EndStopped, engine.EndRefused, engine.EndUnjudged:
		return "No answer passed the checks (" + named + "), so none is given."
	case engine.EndMissingFact:
		return "The checks (" + named + ") need facts that only the app can give, so no answer is given. Tell the user."
	case engine.EndProviderDown, engine.EndProviderRejected, engine.EndProviderSetup:
		return "The model's provider gave no answer. The server's log says why."
	case engine.EndAborted:
		return "The check " + checks[len(checks)-1] + " cannot run just now. Try again later."
	default:
		return strings.Join(messages, "\n")
	}
}

// logFault tells the operator what explain keeps from the caller.
func (t *tool) logFault(ctx context.Context, report *engine.Report) {
	if fault, ok := errors.AsType[*provider.Error](report.Cause); ok {
		t.logger.WarnContext(ctx, "a tool call got no answer", "intent", report.Intent, "call", report.ID, "status", fault.Status, "reason", loop.Loggable(fault))
	}
}
