package loader_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

const order = `prompt: Read the order.
input:
  fields:
    email: string
context:
  fields:
    limit: {type: integer, minimum: 1}
    tier?: {enum: [gold, silver]}
output:
  fields:
    sku: string
    quantity: integer
`

type facts struct {
	Limit int `json:"limit"`
}

func TestEditsAreHeldToTheBinding(t *testing.T) {
	typed := []loader.BindOption{loader.ContextType[facts]()}
	for _, edit := range []struct {
		name, from, to string
		opts           []loader.BindOption
		refusal        []string
	}{
		{"renamed field", "quantity:", "qty:", nil, []string{"`output.quantity`", "Order.Quantity (int)"}},
		{"other type", "quantity: integer", "quantity: number", nil, []string{"order.yaml:12:5", "Order.Quantity"}},
		{"optional field", "quantity:", "quantity?:", nil, []string{"order.yaml:12:5", "may be missing"}},
		{"new output", "sku: string", "sku: string\n    note: string", nil, nil},
		{"new required input", "email: string", "email: string\n    from: string", nil, []string{"order.yaml:5:5", "`input.from`", "Email"}},
		{"new optional input", "email: string", "email: string\n    from?: string", nil, nil},
		{"input given a format", "email: string", "email: date", nil, []string{"`input.email` must be in the format `date`"}},

		{"new required context", "    tier?", "    region: string\n    tier?", nil, []string{"order.yaml:8:5", "`context.region` is now required"}},
		{"context made required", "tier?", "tier", nil, []string{"`context.tier` is now required"}},
		{"context dropped", "    tier?: {enum: [gold, silver]}\n", "", nil, []string{"`context.tier` is no longer allowed"}},
		{"fewer values", "gold, silver", "gold", nil, []string{"fewer values"}},
		{"other context type", "{type: integer, minimum: 1}", "string", nil, []string{"`context.limit` must now be"}},
		{"tighter bound", "minimum: 1", "minimum: 2", nil, []string{"order.yaml:7:5", "tighter `minimum`"}},
		{"new bound", "minimum: 1", "minimum: 1, maximum: 9", nil, []string{"tighter `maximum`"}},
		{"looser bound", "minimum: 1", "minimum: 0", nil, nil},
		{"more values", "gold, silver", "gold, silver, tin", nil, nil},
		{"new optional context", "    tier?", "    region?: {type: string, minLength: 2}\n    tier?", nil, nil},

		{"typed, unused field dropped", "    tier?: {enum: [gold, silver]}\n", "", typed, nil},
		{"typed, new required context", "tier?", "tier", typed, []string{"`context.tier` is required", "facts"}},
	} {
		t.Run(edit.name, func(t *testing.T) {
			s := newSite(t, files{"order.yaml": order}).manual()
			_, err := loader.Bind[Email, Order](s.Catalog, "order", edit.opts...)
			must(t, err)
			edited := strings.Replace(order, edit.from, edit.to, 1)
			_, drafted := s.Draft("order", []byte(edited))
			s.write("order.yaml", edited)
			if edit.refusal == nil {
				s.wantReload("order activated")
				return
			}
			wantText(t, s.wantReload("order rejected")[0].Problems, edit.refusal...)
			wantText(t, drafted, edit.refusal...)
		})
	}
}

// With no `context`, nothing says what the app passes, unless the app does.
func TestFirstContextOfABoundIntent(t *testing.T) {
	for want, opts := range map[string][]loader.BindOption{"a rejected": nil, "a activated": {loader.ContextType[facts]()}} {
		s := newSite(t, files{"a.yaml": counter(1)}).manual()
		_, err := loader.Bind[string, struct{}](s.Catalog, "a", opts...)
		must(t, err)
		s.write("a.yaml", "context:\n  fields:\n    limit?: integer\n"+counter(1))
		s.wantReload(want)
	}
}

func TestEditsThatWouldFailEveryCall(t *testing.T) {
	type request struct {
		Text string `json:"text,omitempty"` // required from the start, which the app is taken to know
		Rush bool   `json:"rush,omitempty"`
	}
	const intent = "prompt: Answer this request.\nmodel: openai/m\ninput:\n  fields:\n    text: string\n    rush?: boolean\n"
	t.Setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1") // nothing is sent
	t.Setenv("AZURE_OPENAI_ENDPOINT", "")
	for edited, refusal := range map[string]string{
		strings.Replace(intent, "rush?", "rush", 1):                           "may leave it out",
		strings.Replace(intent, "openai/m", "azure/m", 1):                     "cannot call the model",
		intent + "judge: {mode: always, model: azure/m}":                      "cannot call the model",
		intent + "rules: [{rule: size(output) < context.most, message: No.}]": "the app is not known to send",
		strings.Replace(intent, "openai/m", "[openai/other, openai/m]", 1):    "",
	} {
		s := newSite(t, files{"a.yaml": intent}).manual()
		_, err := loader.Bind[request, string](s.Catalog, "a")
		must(t, err)
		if s.write("a.yaml", edited); refusal == "" {
			s.wantReload("a activated")
		} else {
			wantText(t, s.wantReload("a rejected")[0].Problems, refusal)
		}
	}
}

func TestFailedBindHoldsNothing(t *testing.T) {
	s := newSite(t, files{"order.yaml": order}).manual()
	_, err := loader.Bind[Email, struct{ Colour string }](s.Catalog, "order")
	wantText(t, err, "`output.Colour` is not in the schema")
	s.remove("order.yaml")
	s.wantReload("order removed")
}

func TestBoundIntentOutlivesItsFile(t *testing.T) {
	s := newSite(t, files{"a.yaml": counter(1)}).manual()
	bound, err := loader.Bind[string, struct{}](s.Catalog, "a")
	must(t, err)
	s.remove("a.yaml")
	wantText(t, s.wantReload("a rejected")[0].Problems, "the app still uses")
	if s.wantReload(""); !bound.Verify(t.Context(), "apples", `{"count": 1}`).Success {
		t.Error("the bound intent is gone")
	}
	s.write("a.yaml", counter(1))
	s.wantReload("a restored")
}

// Either the binding comes first and the edit is refused, or the edit does and the binding is.
func TestBindAndReloadDoNotRace(t *testing.T) {
	for range 50 {
		s := newSite(t, files{"order.yaml": order}).manual()
		s.write("order.yaml", strings.Replace(order, "quantity", "qty", 1))
		var both sync.WaitGroup
		var bindErr, reloadErr error
		both.Go(func() { _, bindErr = loader.Bind[Email, Order](s.Catalog, "order") })
		both.Go(func() { reloadErr = s.Reload() })
		both.Wait()
		must(t, reloadErr)
		if renamed := loop.Of(lookup(t, s.Catalog, "order")).OutputShape().Field("qty") != nil; renamed == (bindErr == nil) {
			t.Fatalf("renamed: %v, Bind: %v", renamed, bindErr)
		}
	}
}

func TestValidatorsGateEdits(t *testing.T) {
	validators := registry.New()
	accept := func(context.Context, Order, registry.Call) ([]string, error) { return nil, nil }
	registry.Add(validators, "in-stock", accept)
	s := newSite(t, files{"order.yaml": order + "validators: [in-stock]\n"}).manual(loader.WithRegistry(validators))

	s.write("order.yaml", strings.Replace(order, "quantity", "qty", 1)+"validators: [in-stock]\n")
	wantText(t, s.wantReload("order rejected")[0].Problems, "Order.Quantity", "validator `in-stock`")
	s.write("order.yaml", order+"validators: [in-stock, known]\n")
	s.wantReload("order rejected")
	registry.Add(validators, "known", accept)
	s.wantReload("order activated")
}

func TestAppValidatorsPassOnlyAsADraft(t *testing.T) {
	catalog := openFS(t, files{"order.yaml": order + "validators: [in-stock]\n"}, loader.WithConfig(&spec.Config{AppValidators: []string{"in-stock"}}))
	draft, problems := catalog.Draft("order", nil)
	if draft == nil || len(problems) > 0 || fmt.Sprint(draft.Checks()) != "[in-stock]" {
		t.Errorf("got %+v, %v", draft, problems)
	}
	_, err := catalog.Lookup("order")
	wantText(t, err, "order.yaml:13:14", "this program does not have it")
}
