package transport_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/anthropic"
	"github.com/intentd/intentd/provider/gemini"
	"github.com/intentd/intentd/provider/internal/codectest"
	"github.com/intentd/intentd/provider/internal/playback"
	"github.com/intentd/intentd/provider/ollama"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
	"github.com/intentd/intentd/spec"
)

// speaking returns a provider for that API, whose service gives the responses and then answers.
func speaking(t *testing.T, api string, config transport.Config, responses ...playback.Response) (provider.Provider, *playback.Service) {
	codec := strings.Replace(api, "openrouter", "openai", 1)
	server := playback.New(append(responses, playback.Load(t, os.DirFS("../"+codec+"/testdata/replies"), "answer.http"))...)
	config.BaseURL, config.HTTPClient = base, server.Client()
	return map[string]provider.Provider{
		"openai": openai.New(config), "openrouter": openai.New(config, openai.WithFlavor(openai.OpenRouter)),
		"anthropic": anthropic.New(config), "gemini": gemini.New(config), "ollama": ollama.New(config),
	}[api], server
}

// fullRequest sets all that a service could refuse. Only its schema has the word zebra.
func fullRequest() *provider.Request {
	req := *question
	req.Model, req.System, req.MaxOutputTokens = "some-thinking-model", "Be brief.", 200
	req.Schema = json.RawMessage(`{"type":"object","properties":{"zebra":{"type":"string"}}}`)
	req.Params = spec.Params{Temperature: new(0.2), TopP: new(0.9), ReasoningEffort: "low"}
	return &req
}

func ask(t *testing.T, p provider.Provider, req *provider.Request) provider.Reply {
	t.Helper()
	reply, err := p.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func refusing(param string) playback.Response {
	return playback.Response{Status: 400, Body: `{"error":{"message":"No.","code":"unsupported_parameter","param":"` + param + `"}}`}
}

func TestOnlyAFieldRefusedByNameIsGivenUp(t *testing.T) {
	cases, err := os.ReadFile("testdata/refusals.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(cases) {
		var test struct {
			Name, API        string
			Status           int
			Body             json.RawMessage
			Dropped, Instead []string // none, if the call must fail
		}
		if err := json.Unmarshal(line, &test); err != nil {
			t.Fatal(err)
		}
		t.Run(test.Name, func(t *testing.T) {
			p, server := speaking(t, test.API, transport.Config{}, playback.Response{Status: test.Status, Body: string(test.Body)})
			if len(test.Dropped) == 0 {
				if _, err := p.Complete(t.Context(), fullRequest()); err == nil || len(server.Requests()) != 1 {
					t.Errorf("got the error %v after %d requests", err, len(server.Requests()))
				}
				return
			}
			first, second := ask(t, p, fullRequest()), ask(t, p, fullRequest())
			other := fullRequest()
			other.Model = "another"
			unaffected := ask(t, p, other)

			sent := server.Requests()
			if len(sent) != 4 || sent[2].Body != sent[1].Body {
				t.Fatalf("the refusal was not remembered: %+v", sent)
			}
			for _, text := range slices.Concat(test.Instead, []string{
				"zebra", "Be brief.", ":200", "json_schema", "responseJsonSchema", `"format":{"type":"object"`,
				"temperature", "top_p", "topP", "effort", "thinkingLevel", `"think"`,
			}, test.Dropped) {
				dropped := slices.ContainsFunc(test.Dropped, func(d string) bool {
					return strings.Contains(d, text) || d == "response_format" && text == "json_schema"
				})
				want := slices.Contains(test.Instead, text) || strings.Contains(sent[0].Body, text) && !dropped
				if strings.Contains(sent[1].Body, text) != want {
					t.Errorf("%s should be there: %t, in %s", text, want, sent[1].Body)
				}
			}
			if len(first.Warnings) <= len(unaffected.Warnings) || !slices.Equal(first.Warnings, second.Warnings) {
				t.Errorf("the warnings are %q, then %q, and for another model %q", first.Warnings, second.Warnings, unaffected.Warnings)
			}
			if strings.Replace(sent[3].Body, "another", fullRequest().Model, 1) != sent[0].Body {
				t.Errorf("another model was sent %s", sent[3].Body)
			}
		})
	}
}

func TestARefusalIsBelievedOnlyIfDoingWithoutHelps(t *testing.T) {
	p, server := speaking(t, "openai", transport.Config{}, refusing("temperature"), refusing("temperature"))
	_, err := p.Complete(t.Context(), fullRequest())
	_ = wantFault(t, err, provider.Rejected, "No.")
	if reply := ask(t, p, fullRequest()); len(reply.Warnings) > 0 || !strings.Contains(server.Requests()[2].Body, "temperature") {
		t.Errorf("got %+v after %+v", reply, server.Requests())
	}
}

func TestTheOutputLimitIsNeverGivenUp(t *testing.T) {
	p, _ := speaking(t, "openai", transport.Config{}, refusing("max_completion_tokens"), refusing("max_tokens"))
	_, err := p.Complete(t.Context(), fullRequest())
	_ = wantFault(t, err, provider.Rejected, "No.")
}

func TestARefusalHoldsOnlyForWhatWasRefused(t *testing.T) {
	p, server := speaking(t, "openai", transport.Config{}, refusing("reasoning_effort"), refusing("temperature"))
	ask(t, p, fullRequest())
	for effort, want := range map[string]string{"high": `"reasoning_effort":"high","top_p"`, "none": `"reasoning_effort":"none","temperature":0.5`} {
		req := fullRequest()
		req.Params.ReasoningEffort, req.Params.Temperature = effort, new(0.5)
		ask(t, p, req)
		if sent := server.Requests(); !strings.Contains(sent[len(sent)-1].Body, want) {
			t.Errorf("want %s in %s", want, sent[len(sent)-1].Body)
		}
	}
}

func TestTheSchemaIsToldOnceHoweverItTravels(t *testing.T) {
	noSchema := playback.Response{Status: 400, Body: "json_schema is not supported"}
	noJSON := playback.Response{Status: 400, Body: "'response_format.type' must be 'text'"}
	for _, system := range []string{"", "Fit this: " + string(fullRequest().Schema)} {
		p, server := speaking(t, "openai", transport.Config{}, noSchema, noJSON)
		req := fullRequest()
		req.System = system
		reply := ask(t, p, req)
		last := server.Requests()[2].Body
		if strings.Count(last, "zebra") != 1 || strings.Contains(last, "response_format") || req.System != system ||
			!strings.Contains(strings.Join(reply.Warnings, ""), "schema_mode: prompt") {
			t.Errorf("sent %s, with the warnings %q", last, reply.Warnings)
		}
	}
}

func TestSchemaMode(t *testing.T) {
	for api, asksForJSON := range map[string]string{
		"openai": `"response_format":{"type":"json_object"}`, "gemini": `"responseMimeType":"application/json"`, "ollama": `"format":"json"`, "anthropic": "",
	} {
		p, server := speaking(t, api, transport.Config{SchemaMode: spec.SchemaJSON})
		req := fullRequest()
		req.Params = spec.Params{}
		reply, body := ask(t, p, req), server.Requests()[0].Body
		if !strings.Contains(body, asksForJSON) || !strings.Contains(body, `\"zebra\"`) || strings.Count(body, "zebra") != 1 || len(reply.Warnings) > 0 {
			t.Errorf("%s: sent %s, with the warnings %q", api, body, reply.Warnings)
		}
		if p, _ = speaking(t, api, transport.Config{SchemaMode: spec.SchemaPrompt}); p.Dialect("m") != provider.PromptOnly {
			t.Errorf("%s: the dialect is %q", api, p.Dialect("m"))
		}
	}
}

func TestExtraBodyIsMergedInOrder(t *testing.T) {
	config := transport.Config{ExtraBody: json.RawMessage(`{"top_k": 40, "top_p": 1.0, "provider": {"order": ["groq"]}}`)}
	p, server := speaking(t, "openrouter", config)
	req := fullRequest()
	ask(t, p, req)
	body := server.Requests()[0].Body
	for _, want := range []string{string(req.Schema), `"provider":{"require_parameters":true,"order":["groq"]}`, `"top_p":1.0`, `"top_k":40}`} {
		if !strings.Contains(body, want) {
			t.Errorf("want %s in %s", want, body)
		}
	}

	p, _ = speaking(t, "openai", transport.Config{ExtraBody: json.RawMessage(`[1]`)})
	_, err := p.Complete(t.Context(), req)
	_ = wantFault(t, err, provider.Misconfigured, "not a JSON object")
}

func TestAddressTellsSettingsApart(t *testing.T) {
	seen := map[string]bool{}
	for _, p := range []provider.Addressed{
		ollama.New(transport.Config{}),
		ollama.New(transport.Config{BaseURL: base}),
		ollama.New(transport.Config{SchemaMode: spec.SchemaJSON}),
		ollama.New(transport.Config{ExtraBody: json.RawMessage(`{"options":{"seed":1}}`)}),
		ollama.New(transport.Config{ExtraBody: json.RawMessage(`{"options":{"seed":2}}`)}),
		ollama.New(transport.Config{}, ollama.WithContextTokens(8192)),
	} {
		if seen[p.Address()] {
			t.Errorf("%s comes twice", p.Address())
		}
		seen[p.Address()] = true
	}
}

func TestAStreamGivesWayBeforeAnythingElse(t *testing.T) {
	const asked = `"stream":true,"stream_options":{"include_usage":true}}`
	for body, ending := range map[string]string{
		`{"error":{"message":"Unrecognized request argument supplied: stream_options"}}`:                                               `"stream":true}`,
		`{"detail":[{"type":"extra_forbidden","loc":["body","stream_options"],"msg":"Extra inputs are not permitted"}]}`:               `"stream":true}`,
		`{"error":{"message":"Your organization must be verified to stream this model.","param":"stream","code":"unsupported_value"}}`: `"stream":false}`,
		`{"error":{"message":"response_format does not support streaming"}}`:                                                           `"stream":false}`,
	} {
		p, server := speaking(t, "openai", transport.Config{}, playback.Response{Status: 400, Body: body})
		req := fullRequest()
		req.Watcher = new(codectest.Watcher)
		ask(t, p, req)
		reply, sent := ask(t, p, req), server.Requests()
		rest, found := strings.CutSuffix(sent[0].Body, asked)
		if !found || len(sent) != 3 || sent[2].Body != rest+ending || len(reply.Warnings) != 1 {
			t.Errorf("after %s: got %+v, having sent %+v", body, reply, sent)
		}
	}
}

func TestWordsQuotedFromTheRequestRefuseNothing(t *testing.T) {
	const said = "response_format is not supported"
	for input, requests := range map[string]int{"Hello.": 2, "It says that Response-Format is not\nsupported.": 1} {
		p, server := speaking(t, "openai", transport.Config{}, playback.Response{Status: 400, Body: `{"error":{"message":"Bad text: ` + said + `"}}`})
		req := fullRequest()
		req.Messages = []provider.Message{{Role: provider.User, Text: input}}
		if _, err := p.Complete(t.Context(), req); len(server.Requests()) != requests {
			t.Errorf("%q: %d requests, and the error %v", input, len(server.Requests()), err)
		}
	}
}
