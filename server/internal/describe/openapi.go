package describe

import (
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
)

// parts are what no intent changes: the document's frame, and schemas by
// topic. None of those has a name that ends like those of an intent's own.
//
//go:embed openapi.json schemas
var parts embed.FS

func part(name string) jsonval.Value {
	text, _ := parts.ReadFile(name) // a missing part does not parse
	return mustParse(string(text))
}

func mustParse(text string) jsonval.Value {
	value, err := jsonval.Parse(text)
	if err != nil {
		panic(fmt.Sprintf("a part of the OpenAPI document: %v, in %.80s", err, text))
	}
	return value
}

var common = sync.OnceValues(func() (frame jsonval.Value, schemas Object) {
	topics, _ := fs.Glob(parts, "schemas/*.json") // fails only for a bad pattern
	for _, topic := range topics {
		schemas = append(schemas, part(topic).Members()...)
	}
	return part("openapi.json"), schemas
})

const schemasAt = "#/components/schemas/"

// OpenAPI returns an OpenAPI 3.1 document of the routes, in which each intent also has its own paths and schemas.
func OpenAPI(routes []Route, intents []*loader.Revision, version string, needsToken bool) jsonval.Value {
	document, schemas := common()
	components, b := document.Get("components"), builder{paths: pathsOf(routes), schemas: slices.Clone(schemas)}
	for i, typeName := range Names(intents, typeNameOf) {
		b.addIntent(loop.Of(intents[i]), typeName)
	}
	if !needsToken {
		document = document.With("security", jsonval.NewArray())
	}
	return document.
		With("info", document.Get("info").With("version", jsonval.NewString(version))).
		With("paths", b.paths.Value()).
		With("components", components.With("schemas", b.schemas.Value()))
}

// typeNameOf spells support/route-message as SupportRouteMessage.
func typeNameOf(intent string) string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(intent, func(r rune) bool { return !IsAlphanumeric(r) }) {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	if name.Len() == 0 || name.String()[0] <= '9' {
		return "Intent" + name.String()
	}
	return name.String()
}

// IsAlphanumeric reports whether r is an ASCII letter or digit.
func IsAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

type builder struct{ paths, schemas Object }

func (b *builder) addIntent(intent loop.Intent, typeName string) {
	input, context := b.define(typeName+"Input", Schema(intent.Input)), b.define(typeName+"Context", Schema(intent.Context))
	request := func(needsInput, needsReply bool) jsonval.Value {
		var fields Object
		var required []string
		add := func(name string, schema Object, isRequired bool) {
			if isRequired {
				required = append(required, name)
			} else {
				schema = orNull(schema) // which counts as leaving it out
			}
			fields = fields.Nest(name, schema)
		}
		add("input", input, needsInput || IsRequired(intent.Input))
		add("context", context, IsRequired(intent.Context))
		add("judge", Object{}.Text("type", "boolean").Text("description", "Ask for the judge, unless the intent or the server says never."), false)
		add("tags", reference("Tags"), false)
		add("timeout", reference("Timeout"), false)
		if needsReply {
			add("reply", Object{}.Text("type", "string").Text("description", "The model's reply, as it wrote it."), true)
		}
		return Closed(fields, required...).Value()
	}

	result := b.define(typeName+"Result", resultSchema(b.define(typeName+"Output", Output(intent.Pipeline))))
	runBody := b.define(typeName+"RunRequest", request(intent.Input == nil, false))
	verifyBody := b.define(typeName+"VerifyRequest", request(false, true))

	path := (&url.URL{Path: "/v1/intents/" + intent.Name}).EscapedPath()
	b.paths = b.paths.
		Nest(path+"/run", post("run"+typeName, "Run "+intent.Name, intent.Description, runBody, result)).
		Nest(path+"/verify", post("verify"+typeName, "Check a reply against "+intent.Name, intent.Description, verifyBody, result))
}

// define adds a schema and its definitions to the components, and returns a reference to it.
func (b *builder) define(name string, document jsonval.Value) Object {
	root, definitions := Rebase(document, schemasAt+name, schemasAt+name+".")
	b.schemas = b.schemas.With(name, root)
	for _, definition := range definitions {
		b.schemas = b.schemas.With(name+"."+definition.Name, AsObject(definition.Value))
	}
	return reference(name)
}

func reference(name string) Object { return Object{}.Text("$ref", schemasAt+name) }

func orNull(schema Object) Object {
	return Object{}.With("anyOf", jsonval.NewArray(schema.Value(), Object{}.Text("type", "null").Value()))
}

func resultSchema(output Object) jsonval.Value {
	answer := func(description string) Object { return orNull(output).Text("description", description) }
	answers := Object{}.
		Nest("value", answer("The checked answer if success is true, and otherwise null.")).
		Nest("held", answer("The answer that awaits a person, if outcome is review.")).
		Nest("fallback", answer("The intent's fallback value, if it has one and outcome is failed."))
	return Object{}.With("allOf", jsonval.NewArray(reference("Report").Value(), Open(answers, "value", "held", "fallback").Value())).Value()
}

// responses are the statuses at which the body is, or can be, a result.
var responses = []struct {
	status, meaning string
	orProblem       bool
}{
	{"200", "The answer passed every check.", false},
	{"400", "The input or context does not fit its schema, leaves the prompt empty or lacks a fact that a check needs (a result), or the body is malformed (a problem).", true},
	{"422", "No answer passed the checks, or the answer is held for review (a result), or the Idempotency-Key was first sent with another body (a problem).", true},
	{"500", "The server is not set up for this intent: no model, no price or a missing validator.", true},
	{"502", "The model's provider gave no answer. Retry-After is set if it asked for a pause.", false},
	{"503", "The intent cannot run now (a result), or the server is at its limit or cannot reach its store (a problem, with Retry-After).", true},
	{"504", "The call reached its time limit.", false},
}

func post(id, summary, description string, body, result Object) Object {
	headers := Object{}.Nest("Intentd-Call-Id", Object{}.Text("description", "The id of the result.").Nest("schema", Object{}.Text("type", "string")))
	// With a schema for this body, a generated client would have to rule it out before it read any result.
	byStatus := Object{}.Nest("202", Object{}.
		Text("description", "The call is queued, as Prefer asked. Location is where its result will be.").
		Nest("headers", slices.Clone(headers).Nest("Location", Object{}.Nest("schema", Object{}.Text("type", "string")))))
	for _, response := range responses {
		bodies := content("application/json", result)
		if response.orProblem {
			bodies = append(bodies, content("application/problem+json", reference("Problem"))...)
		}
		byStatus = byStatus.Nest(response.status, Object{}.Text("description", response.meaning).Nest("headers", headers).Nest("content", bodies))
	}
	byStatus = byStatus.Nest("429", Object{}.Text("description", "The token has spent its budget. Retry-After says when it starts again.").
		Nest("content", content("application/problem+json", reference("Problem"))))
	return Object{}.Nest("post", Object{}.
		Text("operationId", id).
		Text("summary", summary).
		Text("description", description).
		With("parameters", jsonval.NewArray(
			Parameter{Name: "Prefer", Description: "respond-async queues the call."}.in("header"),
			Parameter{Name: "Idempotency-Key", Description: "Repeats with the same key and body join the first call. Up to 255 bytes.", Schema: `{"type": "string", "minLength": 1, "maxLength": 255}`}.in("header"))).
		Nest("requestBody", requestBody(body)).
		Nest("responses", orRefused(byStatus)))
}
