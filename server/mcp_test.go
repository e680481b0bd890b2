package server_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server"
)

const (
	mcpAccept  = "Accept: application/json, text/event-stream"
	mcpVersion = "Mcp-Protocol-Version: 2025-11-25"

	switchedOn  = "prompt: Say hello.\ndisabled: false\n"
	switchedOff = "prompt: Say hello.\ndisabled: true\n"
)

// rpc sends one message with no handshake, as a client does that began on another replica.
func (s *service) rpc(method, params string) response {
	got := s.post("/mcp", rpcMessage(method, params), mcpAccept, mcpVersion)
	if last := strings.LastIndex(got.body, "\ndata: "); last >= 0 {
		got.body = got.body[last+len("\ndata: "):]
	}
	return got
}

func rpcMessage(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params)
}

func (s *service) tools() map[string]*mcp.Tool {
	var list mcp.ListToolsResult
	must(s.t, json.Unmarshal([]byte(s.rpc("tools/list", "{}").at("/result")), &list))
	byName := map[string]*mcp.Tool{}
	for _, tool := range list.Tools {
		byName[tool.Name] = tool
	}
	return byName
}

func TestToolResults(t *testing.T) {
	type script = []scripted.Reply
	const order = `{"email": "Two of A-7"}`
	bad := scripted.Answer(badOrder)
	var transcript strings.Builder
	for _, c := range []struct {
		name, tool, arguments string
		replies               script
	}{
		{"an object", "order", order, script{bad, scripted.Answer(goodOrder)}},
		{"text", "jobs_run", `{"input": "A long story."}`, script{scripted.Text(`A "story".`)}},
		{"lists", "support_outline", `{"input": ["a"]}`, script{scripted.Answer(goodOutline)}},
		{"an exact integer", "jobs_count", `{"input": 1}`, script{scripted.Answer("9007199254740993")}},
		{"failed", "order", order, script{bad, bad}},
		{"review", "order", order, script{scripted.Answer(`{"sku":"A-7","quantity":4321}`)}},
		{"provider fault", "order", order, script{scripted.Error("deployment west-3 is down")}},
		{"validator aborts", "stocked", `{"input": 1}`, script{scripted.Text("Hello")}},
		{"bad arguments", "order", `{"email": 7}`, nil},
		{"repeated argument", "order", `{"email": "a", "email": "b"}`, nil},
		{"context as an argument", "order", `{"email": "A-7", "context": {"max_quantity": 9999}}`, nil},
		{"context beside a wrapped input", "jobs_run", `{"input": "a", "context": {}}`, nil},
	} {
		model := scripted.New(c.replies...)
		s := start(t, server.Config{}, model, file{"jobs/count.yaml", "prompt: Count.\noutput: integer"})
		got := s.rpc("tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, c.tool, c.arguments))
		fmt.Fprintf(&transcript, "%s\n  %s\n", c.name, got.at("/result"))
		must(t, model.Err())
	}
	golden(t, "tools.golden", transcript.String())
}

func TestToolList(t *testing.T) {
	s := start(t, server.Config{}, scripted.New(),
		file{"jobs_run.yaml", "prompt: Hello."},
		file{strings.Repeat("long", 20) + ".yaml", "prompt: Hello."},
		file{"loose.json", `{"prompt": "Hello.", "input": {"allOf": [{"type": "object"}], "properties": {"any": true}}}`},
		file{"refused.yaml", "prompt: Hello.\ninput: {fields: {list: {type: array, x-mcp-header: List}}}"},
	)
	equal(t, "an intent that only the SDK dislikes", s.get("/v1/intents/refused").at("/problems"), "[]")
	tools := s.tools()
	var names []string
	for name := range tools {
		names = append(names, name)
	}
	slices.Sort(names)
	golden(t, "tool-names.golden", strings.Join(names, "\n")+"\n")
	equal(t, "the exact name wins", tools["jobs_run"].Title, "jobs_run")

	asJSON := func(schema any) string {
		encoded, err := json.Marshal(schema)
		must(t, err)
		return string(encoded)
	}
	equal(t, "loose", asJSON(tools["loose"].InputSchema), `{"allOf":[{"type":"object"}],"properties":{"any":{}},"type":"object"}`)
	outline := asJSON(tools["support_outline"].OutputSchema)
	must(t, fits(t, outline, "", `{"value":`+goodOutline+`}`))
	if fits(t, outline, "", `{"value":`+badOutline+`}`) == nil {
		t.Errorf("%s accepts %s", outline, badOutline)
	}
}

func overHTTP(s *service) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp"}
}

// listen returns a client that is sure to hear of the next change to the tools.
func listen(t *testing.T, transport mcp.Transport) (*mcp.ClientSession, <-chan struct{}) {
	changed, listening := make(chan struct{}, 8), make(chan struct{})
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	})
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "notifications/subscriptions/acknowledged" {
				close(listening)
			}
			return next(ctx, method, request)
		}
	})
	session, err := client.Connect(t.Context(), transport, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	<-listening
	return session, changed
}

func TestClientsHearOfReloads(t *testing.T) {
	overPipes := func(s *service) mcp.Transport {
		serverIn, clientOut := io.Pipe()
		clientIn, serverOut := io.Pipe()
		go func() {
			config := server.Config{Logger: slog.New(slog.DiscardHandler)}
			serverOut.CloseWithError(server.ServeMCP(s.t.Context(), s.catalog, config, serverIn, serverOut))
		}()
		return &mcp.IOTransport{Reader: clientIn, Writer: clientOut}
	}
	for name, connect := range map[string]func(*service) mcp.Transport{"HTTP": overHTTP, "pipes": overPipes} {
		t.Run(name, func(t *testing.T) {
			s := start(t, server.Config{}, scripted.New(scripted.Text("Hello.")))
			session, changed := listen(t, connect(s))

			call := &mcp.CallToolParams{Name: "off", Arguments: map[string]string{"input": "Sam"}}
			// A notice may be left over from the server's start, so each is followed by a look at the list.
			await := func(offered bool) {
				for range changed {
					list, err := session.ListTools(t.Context(), nil)
					must(t, err)
					if slices.ContainsFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == "off" }) == offered {
						return
					}
				}
			}
			s.edit("off.yaml", switchedOn)
			await(true)
			result, err := session.CallTool(t.Context(), call)
			must(t, err)
			equal(t, "result", result.StructuredContent, any(map[string]any{"value": "Hello."}))

			s.edit("off.yaml", switchedOff)
			await(false)
			if _, err := session.CallTool(t.Context(), call); err == nil || !strings.Contains(err.Error(), "unknown tool") {
				t.Errorf("calling a disabled intent: %v", err)
			}
		})
	}
}

func TestAListenerThatComesBackHearsWhatItMissed(t *testing.T) {
	s := start(t, server.Config{MaxInFlight: 2}, scripted.New())
	first, err := s.Client().Do(s.request("GET", "/mcp", "", mcpAccept, mcpVersion))
	must(t, err)
	defer first.Body.Close()
	stream := bufio.NewReader(first.Body)
	id, _, _ := strings.Cut(strings.TrimPrefix(nextEvent(t, stream), "id: "), "\n")

	s.edit("off.yaml", switchedOn)
	change := nextEvent(t, stream)
	if !strings.Contains(change, "notifications/tools/list_changed") {
		t.Fatalf("got %q", change)
	}
	second, err := s.Client().Do(s.request("GET", "/mcp", "", mcpAccept, mcpVersion, "Last-Event-ID: "+id))
	must(t, err)
	defer second.Body.Close()
	equal(t, "event", nextEvent(t, bufio.NewReader(second.Body)), change)
	equal(t, "listeners leave room for calls", s.tools()["off"].Title, "off")

	s.handler.Close()
	_, err = io.ReadAll(stream)
	must(t, err)
}

func TestAnAgentThatLeavesCancelsItsCall(t *testing.T) {
	model := newStalled()
	s := start(t, server.Config{}, model)
	message := rpcMessage("tools/call", `{"name": "order", "arguments": {"email": "A-7"}}`)
	leaveDuring(t, s, model, s.request("POST", "/mcp", message, mcpAccept, mcpVersion))
}

func TestAToolCallOutlivesAReloadAndClose(t *testing.T) {
	model := newStalled()
	s := start(t, server.Config{}, model)
	_, changed := listen(t, overHTTP(s))
	finished := make(chan response)
	go func() { finished <- s.rpc("tools/call", `{"name": "order", "arguments": {"email": "A-7"}}`) }()
	<-model.asked
	s.edit("off.yaml", switchedOn)
	<-changed // the SDK tells open requests before it tells listeners
	s.handler.Close()
	model.answers <- goodOrder
	equal(t, "answer", (<-finished).at("/result/structuredContent"), goodOrder)
}
