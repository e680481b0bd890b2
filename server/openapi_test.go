package server_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server"
)

// fits holds JSON to the schema at a pointer into a document.
func fits(t *testing.T, document, pointer, instance string) error {
	t.Helper()
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource("urn:document", parsed))
	compiled, err := compiler.Compile("urn:document#" + pointer)
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(instance))
	must(t, err)
	return compiled.Validate(value)
}

func wantDescribed(t *testing.T, document, path string, got response) {
	t.Helper()
	escape := strings.NewReplacer("/", "~1").Replace
	pointer := fmt.Sprintf("/paths/%s/post/responses/%d/content/%s/schema", escape(path), got.status, escape(got.header.Get("Content-Type")))
	must(t, fits(t, document, pointer, got.body))
}

const (
	goodOutline = `[{"enum":"A","marker":"#","below":[{"enum":"B","below":[]}]}]`
	badOutline  = `[{"enum":"A","below":[{"enum":"","below":[]}]}]`
)

func TestOpenAPIDescribesWhatIsSent(t *testing.T) {
	s := start(t, server.Config{}, scripted.New(scripted.Answer(badOrder), scripted.Answer(goodOrder), scripted.Answer(goodOutline)))
	document := s.get("/openapi.json").body
	for _, c := range []struct {
		path string
		got  response
	}{
		{runOrder, s.post(runOrder, orderBody)},
		{runOrder, s.post(runOrder, `{}`)},
		{runOrder, s.post(runOrder, `{`)},
		{"/v1/intents/support/outline/run", s.post("/v1/intents/support/outline/run", `{"input": ["a"]}`)},
		{"/v1/intents/order/verify", s.post("/v1/intents/order/verify", `{"input": {"email": "A"}, "reply": "no"}`)},
	} {
		wantDescribed(t, document, c.path, c.got)
	}
	for _, c := range []struct {
		schema, instance string
		valid            bool
	}{
		{"IntentList", s.get("/v1/intents").body, true},
		{"IntentDetail", s.get("/v1/intents/order").body, true},
		{"IntentDetail", s.get("/v1/intents/broken").body, true},
		{"OrderRunRequest", orderBody, true},
		{"OrderRunRequest", `{"input": {}}`, false},
		{"OrderVerifyRequest", orderBody, false},
		{"RefundRunRequest", `{"input": "x"}`, false},
		{"RefundRunRequest", `{"input": "x", "context": {"paid": 1}}`, true},
		{"SupportOutlineOutput", goodOutline, true},
		{"SupportOutlineOutput", badOutline, false},
	} {
		if err := fits(t, document, "/components/schemas/"+c.schema, c.instance); (err == nil) != c.valid {
			t.Errorf("%s: %s: got %v, want valid = %v", c.schema, c.instance, err, c.valid)
		}
	}
}

func TestOpenAPIListsEveryEnding(t *testing.T) {
	source, err := os.ReadFile("../engine/ending.go")
	must(t, err)
	var endings []string
	for _, declared := range regexp.MustCompile(`Ending = ("\w+")`).FindAllSubmatch(source, -1) {
		endings = append(endings, string(declared[1]))
	}
	listed := start(t, server.Config{}, nil).get("/openapi.json").at("/components/schemas/Report/properties/ending/enum")
	equal(t, "endings", listed, "["+strings.Join(endings, ",")+"]")
}

func TestOpenAPIFollowsReloadsAndKeepsNamesApart(t *testing.T) {
	s := start(t, server.Config{}, scripted.New(), file{"support-outline.json", `{"prompt": "Count."}`}, file{"2 {größen}.yaml", "prompt: Measure."})
	s.get("/openapi.json")
	s.edit("support-outline.json", `{"prompt": "Count.", "output": {"const": {"$ref": "#"}}}`)
	document := s.get("/openapi.json")
	dashed := document.at("/paths/~1v1~1intents~1support-outline~1run/post/operationId")
	if slashed := document.at("/paths/~1v1~1intents~1support~1outline~1run/post/operationId"); dashed == slashed {
		t.Errorf("two operations are called %s", dashed)
	}
	typeName := strings.TrimPrefix(strings.Trim(dashed, `"`), "run")
	equal(t, "data that looks like a reference", document.at("/components/schemas/"+typeName+"Output/const"), `{"$ref":"#"}`)
	equal(t, "odd name", document.at("/paths/~1v1~1intents~12%20%7Bgr%C3%B6%C3%9Fen%7D~1run/post/operationId"), `"runIntent2GrEn"`)
	equal(t, "security", document.at("/security"), "[]")

	guarded := start(t, server.Config{Tokens: []string{"token"}}, scripted.New())
	equal(t, "security", guarded.get("/openapi.json", "Authorization: Bearer token").at("/security"), `[{"token":[]}]`)
}
