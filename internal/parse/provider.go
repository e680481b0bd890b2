package parse

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/connect"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

var schemaModes = []string{string(spec.SchemaNative), string(spec.SchemaJSON), string(spec.SchemaPrompt)}

func (r *reader) provider(section entry) spec.Provider {
	provider := spec.Provider{Kind: section.name}
	if strings.Contains(section.name, "/") {
		r.Fail(section.key, "a provider's name cannot contain `/`", "in provider/model, the first `/` ends the provider's name")
	}
	kinds, kindGiven := connect.Kinds(), false
	var contextKey diag.Span
	for _, e := range r.keys(section, &providerKeys) {
		switch e.name {
		case "kind":
			provider.Kind, kindGiven = choice[string](r, e, kinds), true
		case "base_url":
			provider.BaseURL = r.baseURL(e)
		case "api_key_env":
			provider.APIKeyEnv = r.variableName(e)
		case "max_concurrent":
			provider.MaxConcurrent = r.count(e, 1)
		case "requests_per_minute":
			provider.RequestsPerMinute = r.count(e, 1)
		case "headers_env":
			provider.HeadersEnv = r.headersEnv(e)
		case "schema_mode":
			provider.SchemaMode = choice[spec.SchemaMode](r, e, schemaModes)
		case "extra_body":
			provider.ExtraBody = r.extraBody(e)
		case "context_tokens":
			provider.ContextTokens, contextKey = r.count(e, 1), e.key
		}
	}
	if provider.ContextTokens > 0 && provider.Kind != "ollama" && slices.Contains(kinds, provider.Kind) {
		r.Fail(contextKey, "`context_tokens` is only for Ollama", "if this server is Ollama, write `kind: ollama`; any other is given its context when it is started")
	}
	if !kindGiven && section.Kind == jsonval.Object && !slices.Contains(kinds, section.name) {
		help := "add one of " + either(kinds) + "; most other servers take `kind: openai`"
		if closest := diag.Closest(section.name, kinds); closest != "" {
			help = "did you mean " + code(closest) + "? If not, add " + code("kind: "+closest)
		}
		r.Fail(section.key, "the provider "+code(section.name)+" has no `kind`", help)
	}
	return provider
}

func (r *reader) baseURL(e entry) string {
	text := r.webAddress(e, "http://127.0.0.1:8080/v1")
	if u, err := url.Parse(text); err == nil && strings.HasSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions") {
		r.Fail(e.Span, "`base_url` must stop before `/chat/completions`", "remove that part; it is added to each request")
	}
	return text
}

// webAddress returns "" for one that it refuses.
func (r *reader) webAddress(e entry, sample string) string {
	text := r.word(e).Value
	switch u, err := url.Parse(text); {
	case text == "":
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		r.Fail(e.Span, e.subject()+" must be a web address that starts with http:// or https://", "write it in full, as in "+code(sample))
	case u.User != nil:
		r.failSecret(e.Span, e.subject()+" must not hold a user name or password")
	default:
		return text
	}
	return ""
}

func (r *reader) headersEnv(section entry) map[string]string {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-_."
	const sample = "X-Gateway-Key: GATEWAY_KEY"
	if section.Kind != jsonval.Object && !section.IsBlank() {
		r.Conceal(section.Span) // it may be a whole header
		r.Fail(section.Span, "`headers_env` must be headers, each with the name of the environment variable that holds its value",
			"write one per line with no quotes or `- ` in front, as in "+code(sample))
		return nil
	}
	headers := map[string]string{}
	var seen []string
	for _, e := range r.named(section, sample) {
		name := strings.ToLower(e.name)
		switch {
		case name == "" || strings.Trim(name, nameCharacters) != "":
			r.Conceal(e.key)
			r.Fail(e.key, "this is not the name of a header", "write the name alone, in letters, digits and `-`, as in "+code(sample))
		case slices.Contains([]string{"host", "content-length", "transfer-encoding", "connection", "accept-encoding"}, name):
			r.Fail(e.key, "the header "+code(e.name)+" belongs to the connection, and cannot be set", "remove it")
		case slices.Contains(seen, name):
			r.Fail(e.key, "the header "+code(e.name)+" is given twice", "letter case makes no difference in a header's name; remove one")
		}
		seen = append(seen, name)
		headers[e.name] = r.variableName(e)
	}
	return headers
}

func (r *reader) extraBody(section entry) json.RawMessage {
	r.checkExtraFields(section, "")
	return r.value(section.node, nil).AppendJSON(nil)
}

// checkExtraFields keeps `extra_body` from undoing what the intent asks for, and from holding a key.
func (r *reader) checkExtraFields(section entry, prefix string) {
	for _, e := range r.named(section, "top_k: 40") {
		path := prefix + e.name
		switch instead := setElsewhere(path); {
		case isSecretKey(e.name):
			r.failSecret(e.key, code(e.name)+" is a secret, and does not belong in a file")
		case instead != "":
			r.Fail(e.key, "`extra_body` cannot set "+code(path), instead)
		case e.Kind == jsonval.Object, path == "options", path == "output_config", path == "generationConfig":
			r.checkExtraFields(e, path+".")
		}
	}
}

// setElsewhere says what to do instead of setting a field of a request, or "" if it is free.
func setElsewhere(path string) string {
	switch path {
	case "model":
		return "name the model in the intent, or under `models`"
	case "messages", "contents", "system", "systemInstruction":
		return "what the model is told comes from the intent's `system` and `prompt`"
	case "response_format", "format", "output_config.format",
		"generationConfig.responseMimeType", "generationConfig.responseSchema", "generationConfig.responseJsonSchema":
		return "the schema comes from the intent's `output`; to change how it is sent, use `schema_mode`"
	case "max_tokens", "max_completion_tokens", "options.num_predict", "generationConfig.maxOutputTokens":
		return "use `limits.output_tokens`, in the intent or for all intents in this file"
	case "options.num_ctx":
		return "use `context_tokens`"
	case "stream":
		return "remove it; a reply is read whole"
	case "truncate", "shift", "truncate_prompt_tokens":
		return "remove it; an answer to a part of the input would pass as one to all of it"
	}
	return ""
}
