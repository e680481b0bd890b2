package connect_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/connect"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

var question = &provider.Request{Model: "m", Messages: []provider.Message{{Role: provider.User, Text: "Well?"}}}

func TestAddresses(t *testing.T) {
	for _, test := range []struct {
		name string
		env  env
		want string
	}{
		{"openai", nil, "https://api.openai.com/v1/chat/completions"},
		{"azure", env{"AZURE_OPENAI_ENDPOINT": "https://shop.openai.azure.com/"}, "https://shop.openai.azure.com/openai/v1/chat/completions"},
		{"openrouter", nil, "https://openrouter.ai/api/v1/chat/completions"},
		{"ollama", nil, "http://127.0.0.1:11434/api/chat"},
		{"ollama", env{"OLLAMA_HOST": "0.0.0.0"}, "http://127.0.0.1:11434/api/chat"},
		{"ollama", env{"OLLAMA_HOST": ":9000"}, "http://127.0.0.1:9000/api/chat"},
		{"ollama", env{"OLLAMA_HOST": "[::1]"}, "http://[::1]:11434/api/chat"},
		{"ollama", env{"OLLAMA_HOST": "https://ollama.com"}, "https://ollama.com/api/chat"},
		{"ollama", env{"OLLAMA_HOST": "https://shop.test/ollama"}, "https://shop.test/ollama/api/chat"},
		{"ollama", env{"OLLAMA_HOST": "box:9000/v1/"}, "http://box:9000/api/chat"},
		{"openai", env{"OPENAI_BASE_URL": "http://localhost:11434/v1"}, "http://localhost:11434/api/chat"},
		{"vllm", nil, "http://127.0.0.1:8000/v1/chat/completions"},
		{"llama.cpp", nil, "http://127.0.0.1:8080/v1/chat/completions"},
		{"anthropic", nil, "https://api.anthropic.com/v1/messages"},
		{"gemini", nil, "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent"},
		{"gemini", env{"GOOGLE_GENAI_API_VERSION": "v1"}, "https://generativelanguage.googleapis.com/v1/models/m:generateContent"},
		{"gemini", env{"GOOGLE_GENAI_API_VERSION": "beta"}, "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent"},
	} {
		p, err := connect.Providers(nil, test.env.get)(test.name)
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := p.(provider.Previewer).Preview(question); got != test.want {
			t.Errorf("%s with %v: got %q and the error %v, want %q", test.name, test.env, got, err, test.want)
		}
	}
}

// TestCredentials sees which variables reach a server that refuses every
// call, and which the error then names.
func TestCredentials(t *testing.T) {
	received := make(chan http.Header, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received <- r.Header
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	full := env{"OPENAI_BASE_URL": server.URL, "ANTHROPIC_BASE_URL": server.URL, "GOOGLE_GEMINI_BASE_URL": server.URL, "AZURE_OPENAI_ENDPOINT": server.URL}
	for name := range strings.FieldsSeq(`OPENAI_API_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID AZURE_OPENAI_API_KEY
		ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GOOGLE_API_KEY GEMINI_API_KEY OWN_KEY`) {
		full[name] = "$" + name
	}

	for _, test := range []struct {
		name         string
		listed       spec.Provider
		unset        string
		sent, advice string
	}{
		{name: "openai", listed: spec.Provider{MaxConcurrent: 2}, advice: "OPENAI_API_KEY",
			sent: "Authorization: Bearer $OPENAI_API_KEY, Openai-Organization: $OPENAI_ORG_ID, Openai-Project: $OPENAI_PROJECT_ID"},
		{name: "openai", listed: spec.Provider{APIKeyEnv: "OWN_KEY"}, sent: "Authorization: Bearer $OWN_KEY", advice: "OWN_KEY"},
		{name: "azure", sent: "Api-Key: $AZURE_OPENAI_API_KEY", advice: "AZURE_OPENAI_API_KEY"},
		{name: "anthropic", sent: "X-Api-Key: $ANTHROPIC_API_KEY", advice: "ANTHROPIC_API_KEY"},
		{name: "anthropic", unset: "ANTHROPIC_API_KEY", sent: "Authorization: Bearer $ANTHROPIC_AUTH_TOKEN", advice: "ANTHROPIC_AUTH_TOKEN"},
		{name: "gemini", sent: "X-Goog-Api-Key: $GOOGLE_API_KEY", advice: "GOOGLE_API_KEY"},
		{name: "gemini", unset: "GOOGLE_API_KEY", sent: "X-Goog-Api-Key: $GEMINI_API_KEY", advice: "GEMINI_API_KEY"},

		{name: "openai", listed: spec.Provider{BaseURL: server.URL}, advice: "`api_key_env` of the provider `openai`"},
		{name: "own", listed: spec.Provider{Kind: "anthropic", BaseURL: server.URL}, advice: "`api_key_env` of the provider `own`"},
		{name: "own", listed: spec.Provider{Kind: "gemini", BaseURL: server.URL, HeadersEnv: map[string]string{"x-gateway-key": "OWN_KEY"}},
			sent: "X-Gateway-Key: $OWN_KEY", advice: "`api_key_env` of the provider `own`"},
		{name: "openai", listed: spec.Provider{HeadersEnv: map[string]string{"OpenAI-Project": "OWN_KEY"}}, advice: "OPENAI_API_KEY",
			sent: "Authorization: Bearer $OPENAI_API_KEY, Openai-Organization: $OPENAI_ORG_ID, Openai-Project: $OWN_KEY"},
		{name: "own", listed: spec.Provider{Kind: "openai", BaseURL: server.URL, APIKeyEnv: "OPENAI_API_KEY"},
			sent: "Authorization: Bearer $OPENAI_API_KEY", advice: "OPENAI_API_KEY"},
	} {
		getenv := func(name string) string {
			if name == test.unset {
				return ""
			}
			return full[name]
		}
		p, err := connect.Providers(map[string]spec.Provider{test.name: test.listed}, getenv)(test.name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := p.Complete(t.Context(), question); !strings.Contains(fmt.Sprint(err), test.advice) {
			t.Fatalf("%+v: the error is %v", test, err)
		}
		var sent []string
		for name, values := range <-received {
			if strings.Contains(values[0], "$") {
				sent = append(sent, name+": "+values[0])
			}
		}
		slices.Sort(sent)
		if got := strings.Join(sent, ", "); got != test.sent {
			t.Errorf("%+v: sent %q", test, got)
		}
	}
}

func TestErrorsSayWhatToSet(t *testing.T) {
	lookup := connect.Providers(map[string]spec.Provider{"local": {BaseURL: "http://127.0.0.1"}}, env{}.get)
	for name, want := range map[string]string{
		"opnai": "use one of anthropic, azure, gemini, llama.cpp, local, ollama, openai, openrouter, vllm, or list it",
		"local": "set its `kind` to one of openai, azure,",
		"azure": "set the environment variable AZURE_OPENAI_ENDPOINT",
	} {
		if _, err := lookup(name); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got the error %v, want one with %q", name, err, want)
		}
	}
}

// Limits on pace hold only if all calls share one provider.
func TestProviderIsBuiltOnce(t *testing.T) {
	lookup := connect.Providers(nil, env{}.get)
	first, _ := lookup("ollama")
	if second, err := lookup("ollama"); err != nil || first != second {
		t.Errorf("got two providers, and the error %v", err)
	}
}

func TestAnUnsetVariableStopsEveryRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	defer server.Close()
	for _, kind := range connect.Kinds() {
		for _, listed := range []spec.Provider{{APIKeyEnv: "UNSET"}, {APIKeyEnv: "BLANK"}, {HeadersEnv: map[string]string{"X-Key": "UNSET"}}} {
			listed.Kind, listed.BaseURL = kind, server.URL
			p, err := connect.Providers(map[string]spec.Provider{"own": listed}, env{"BLANK": " "}.get)("own")
			if err != nil {
				t.Fatal(err)
			}
			_, err = p.Complete(t.Context(), question)
			want := "set the environment variable " + cmp.Or(listed.APIKeyEnv, "UNSET")
			if ready := p.(provider.Readier).Ready(); !strings.Contains(fmt.Sprint(ready), want) || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%+v: Ready gave %v, and a call %v", listed, ready, err)
			}
			if _, _, err := p.(provider.Previewer).Preview(question); err != nil {
				t.Errorf("%+v: there is no preview: %v", listed, err)
			}
		}
	}
}

func TestSettingsReachTheRequest(t *testing.T) {
	p, err := connect.Providers(map[string]spec.Provider{"ollama": {
		BaseURL: "http://127.0.0.1:9000/v1", SchemaMode: spec.SchemaPrompt, ContextTokens: 9000, ExtraBody: []byte(`{"options":{"seed":7}}`),
	}}, env{}.get)("ollama")
	if err != nil {
		t.Fatal(err)
	}
	url, body, err := p.(provider.Previewer).Preview(question)
	if url != "http://127.0.0.1:9000/api/chat" || !strings.Contains(string(body), `"options":{"num_ctx":9000,"seed":7}`) || p.Dialect("m") != provider.PromptOnly {
		t.Errorf("got %s %s in the dialect %q, and the error %v", url, body, p.Dialect("m"), err)
	}
}
