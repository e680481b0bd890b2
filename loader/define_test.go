package loader_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math/big"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/invopop/jsonschema"
	"go.uber.org/goleak"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
)

func ExampleDefine() {
	type Order struct {
		SKU       string     `json:"sku" jsonschema:"pattern=^A-[0-9]{4}$"`
		Quantity  int        `json:"quantity" jsonschema:"minimum=1,description=Single items and not packs."`
		Shipping  string     `json:"shipping" jsonschema:"enum=standard,enum=express"`
		DeliverBy *time.Time `json:"deliver_by" jsonschema:"format=date"`
	}
	ctx := context.Background()
	model := scripted.New(
		scripted.Answer(`{"sku": "1192", "quantity": 40, "shipping": "express", "deliver_by": null}`),
		scripted.Answer(`{"sku": "A-1192", "quantity": 40, "shipping": "express", "deliver_by": null}`),
	)

	orders, err := loader.Define[string, Order]("Extract the order from this email.",
		loader.WithProvider("scripted", model), loader.WithModels("scripted/demo"), // leave out to use a real model
	)
	if err != nil {
		log.Fatal(err)
	}
	result := orders.Run(ctx, "40 x A-1192, as fast as you can.")
	order, err := result.Get()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(order.Quantity, order.SKU, order.Shipping, "after", len(result.Attempts), "attempts")
	// Output: 40 A-1192 express after 2 attempts
}

type Priority string

func (Priority) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Enum: []any{"low", "high"}}
}

type (
	audit struct {
		ID   int    `json:"id" jsonschema:"minimum=1"`
		Name string `json:"name" jsonschema:"maxLength=1"`
	}
	shadowing struct {
		Name int `json:"name"`
		audit
	}
	section struct {
		Title string    `json:"title" jsonschema:"minLength=1"`
		Parts []section `json:"parts,omitempty" jsonschema:"maxItems=1"`
		Next  *section  `json:"next,omitempty"`
	}
	nest   []nest
	labels []string
	even   int
	level  int

	page[T any] struct {
		Item T `json:"item"`
	}
)

func (even) JSONSchemaExtend(s *jsonschema.Schema) { s.MultipleOf = "2" }

func (*level) UnmarshalJSON([]byte) error { return nil }

// defined checks that T takes the good reply, as the answer and then as the input, and that the schema refuses each bad one.
func defined[T any](good string, bad ...string) func(*testing.T) {
	return func(t *testing.T) {
		reader, err := loader.Define[any, T]("Read.")
		must(t, err)
		value, err := reader.Verify(t.Context(), nil, good).Get()
		must(t, err)
		copier, err := loader.Define[T, T]("Copy.")
		must(t, err)
		result := copier.Verify(t.Context(), value, good)
		_, err = result.Get()
		must(t, err)
		written, err := json.Marshal(result)
		must(t, err)
		wantText(t, string(written), `"value":`+good)
		for _, reply := range bad {
			if issues := copier.Verify(t.Context(), value, reply).Issues; len(issues) == 0 || issues[0].Check != engine.CheckSchema {
				t.Errorf("%s: got the issues %+v", reply, issues)
			}
		}
	}
}

func TestDefineDerivesSchemas(t *testing.T) {
	t.Run("list", defined[[]*audit](`[{"id":1,"name":"a"}]`, `[null]`, `[{"id":0,"name":"a"}]`, `[{"id":1}]`))
	t.Run("map", defined[map[string]uint](`{"a":1}`, `{"a":-1}`))
	t.Run("map by number", defined[map[int]bool](`{"1":true}`, `{"a":true}`))
	t.Run("array", defined[[2]float64](`[1.5,2]`, `[1]`))
	t.Run("boolean", defined[bool](`true`))
	t.Run("anything", defined[any](`{"a":[1]}`))
	t.Run("raw", defined[page[json.RawMessage]](`{"item":[1]}`, `{}`))
	t.Run("own schema", defined[Priority](`"low"`, `"urgent"`))
	t.Run("extended schema", defined[[]even](`[2]`, `[3]`))
	t.Run("embedded", defined[*shadowing](`{"name":10,"id":1}`, `{"name":"a","id":1}`, `{"name":1,"id":0}`))
	t.Run("recursive", defined[section](`{"title":"a","parts":[{"title":"b"}]}`, `{"title":"a","next":{"title":""}}`))
	t.Run("recursive within", defined[[]section](`[{"title":"a","parts":[{"title":"b"}]}]`, `[{"title":"a","parts":[{"title":""}]}]`))
	t.Run("recursive list", defined[page[nest]](`{"item":[[],[[]]]}`, `{"item":[[1]]}`))
	t.Run("time", defined[page[time.Time]](`{"item":"2026-11-15T09:30:00Z"}`, `{"item":"soon"}`))
	t.Run("text methods", defined[page[netip.Addr]](`{"item":"::1"}`, `{"item":{}}`))
	t.Run("bytes", defined[page[[2]byte]](`{"item":"aGk="}`, `{"item":[1,2]}`))
	t.Run("money", defined[struct {
		Net   *big.Rat    `jsonschema:"required,minimum=0"`
		Gross json.Number `jsonschema:"multipleOf=0.01"`
	}](`{"Net":0.1,"Gross":90071992547409.93}`, `{"Net":null,"Gross":1}`, `{"Net":-1,"Gross":1}`, `{"Net":1,"Gross":0.001}`))
	t.Run("missing or null", defined[struct {
		A *string `jsonschema:"enum=x"`
		B int     `json:",omitempty"`
		C []int   `jsonschema:"nullable"`
	}](`{"A":null,"C":[1]}`, `{"C":[]}`, `{"A":"y","C":[]}`))
	t.Run("tags", defined[struct {
		Labels labels `jsonschema:"minItems=1,enum=a,enum=b,uniqueItems=true" db:"labels"`
		Code   string `jsonschema:"pattern=^\\d{1\\,2}$" jsonschema_description:"One, or two."`
		Count  int    `json:",string"`
	}](`{"Labels":["a"],"Code":"12","Count":"3"}`,
		`{"Labels":[],"Code":"12","Count":"3"}`, `{"Labels":["c"],"Code":"12","Count":"3"}`, `{"Labels":["a"],"Code":"123","Count":"3"}`))
}

func TestDefineSendsItsPromptAsText(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	const prompt = "Keep ${input}, $${x}, ${, {{ input }}, {input.email}, $input.email and \"$5\\\" as they are.\n"
	type summary string
	model := scripted.New(scripted.Answer("Done, in plain words."))
	intent, err := loader.Define[Email, summary](prompt, loader.WithProvider("scripted", model), loader.WithModels("scripted/demo"))
	must(t, err)
	if result := intent.Run(t.Context(), Email{Text: "Hello"}); result.Value != "Done, in plain words." || result.Intent != "email-to-summary" {
		t.Errorf("got %+v", result)
	}
	wantText(t, fmt.Sprint(model.Requests()), prompt, "Hello")
}

func TestDefineShowsFieldsInOrder(t *testing.T) {
	model := scripted.New(scripted.Answer(`{"reason": null, "answer": true}`))
	intent, err := loader.Define[string, struct {
		Reason *string `json:"reason" jsonschema:"description=Think first."`
		Answer bool    `json:"answer"`
	}]("Is it spam?", loader.WithProvider("scripted", model), loader.WithModels("scripted/demo"))
	must(t, err)
	intent.Run(t.Context(), "Hello")
	before, _, found := strings.Cut(fmt.Sprint(model.Requests()), `"answer"`)
	if !found || !strings.Contains(before, "Think first.") {
		t.Errorf("got %v", model.Requests())
	}
}

func refusal[Out any](opts ...loader.Option) error {
	_, err := loader.Define[string, Out]("Read.", opts...)
	return err
}

func TestDefineSpeaksOfGoTypes(t *testing.T) {
	type Line struct {
		Done chan bool
		Wait time.Duration
		Kind level
		Size int `jsonschema:"minimun=1"`
		Pack int `schema:"minimum=1"`
		Each int `jsonschema:"description=How many minimum=1"`
	}
	_, noPrompt := loader.Define[string, string](" ")
	for want, err := range map[string]error{
		"Line.Done: JSON has no form for the type chan bool":                refusal[Line](),
		"Line.Wait: a model cannot know":                                    refusal[Line](),
		"Line.Kind: the methods of loader_test.level hide":                  refusal[[]Line](),
		"Line.Size: `minimun` in the jsonschema tag is not a keyword; did ": refusal[Line](),
		"Line.Pack: `minimum` is not read in the tag `schema`":              refusal[Line](),
		"Line.Each: `minimum` is read as a part of the description":         refusal[Line](),
		"has no field that JSON can see":                                    refusal[struct{ sku string }](),
		"the prompt is empty":                                               noPrompt,
		"there is no provider named `opnai`":                                refusal[string](loader.WithModels("opnai/x")),
		"Item (int) always needs a value": refusal[struct {
			Item int `jsonschema:"nullable"`
		}](),
	} {
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, ".json") {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestDefineHoldsAnAnyToRequired(t *testing.T) {
	intent, err := loader.Define[string, struct {
		V any `json:"v" jsonschema:"required"`
	}]("Read it.")
	must(t, err)
	if must(t, intent.Verify(t.Context(), "x", `{"v":0}`).Err()); intent.Verify(t.Context(), "x", `{"v":null}`).Success {
		t.Error("null passed")
	}
}
