package gotype_test

import (
	"encoding/json"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

func parse(t *testing.T, text string) jsonval.Value {
	t.Helper()
	v, err := jsonval.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func shape(t *testing.T, text string) *schema.Shape {
	t.Helper()
	s, problems := schema.Compile(parse(t, text), schema.Source{})
	if s == nil {
		t.Fatal(problems)
	}
	return s.Shape()
}

type Base struct {
	ID     uint64 `json:"id"`
	Hidden string `json:"name"`
}

type everything struct {
	*Base
	Name     string             `json:"name"`
	Skipped  string             `json:"-"`
	Quoted   int                `json:"quoted,string"`
	Small    float32            `json:"small"`
	Exact    json.Number        `json:"exact"`
	Big      *big.Int           `json:"big"`
	At       time.Time          `json:"at"`
	Address  netip.Addr         `json:"address"`
	Bytes    []byte             `json:"bytes"`
	Raw      json.RawMessage    `json:"raw"`
	Any      any                `json:"any"`
	ByName   map[string][]*bool `json:"by_name"`
	ByNumber map[int][2]int     `json:"by_number"`
	Next     *everything        `json:"next,omitempty"`
	Untagged int
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	const text = `{"id":18446744073709551615,"name":"n","quoted":"7","small":0.1,"exact":1.10,"big":31415926535897932384626,` +
		`"at":"2026-11-15T09:30:00Z","address":"::1","bytes":"aGk=","raw":{"b":1,"a":2},"any":[9007199254740993],` +
		`"by_name":{"a":[true,null],"b":[]},"by_number":{"1":[2,3]},"Untagged":4}`
	var got, want everything
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&want); err != nil {
		t.Fatal(err)
	}
	if mismatch := gotype.Decode(parse(t, text), &got); mismatch != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Decode: %v\ngot  %+v\nwant %+v", mismatch, got, want)
	}
	if encoded, err := gotype.Encode(want, nil); err != nil || encoded.String() != text {
		t.Errorf("Encode: %v\ngot  %s\nwant %s", err, encoded, text)
	}
}

func TestDecodeIsCaseSensitiveAndNeverOverflows(t *testing.T) {
	type line struct {
		Count int8      `json:"count"`
		Size  uint8     `json:"size"`
		Ratio float32   `json:"ratio"`
		Due   time.Time `json:"due"`
		ID    float64   `json:"id"`
	}
	for text, want := range map[string]string{
		`[{},{"count":128}]`:        "/1/count: [1].count is 128. It must be a whole number from -128 to 127.",
		`[{"count":1.5}]`:           "/0/count: [0].count is 1.5. It must be a whole number from -128 to 127.",
		`[{"size":-1}]`:             "/0/size: [0].size is -1. It must be a whole number from 0 to 255.",
		`[{"ratio":1e39}]`:          "/0/ratio: [0].ratio is 1e39. It must be a number of ordinary size.",
		`[{"id":9007199254740993}]`: "/0/id: [0].id is 9007199254740993. It must be a number with fewer digits.",
		`{}`:                        ": The value is {}. It must be a list.",
	} {
		var lines []line
		if m := gotype.Decode(parse(t, text), &lines); m == nil || m.Path+": "+m.Message != want {
			t.Errorf("%s: got %+v, want %s", text, m, want)
		}
	}
	var got line
	if m := gotype.Decode(parse(t, `{"COUNT":1,"size":4e1,"due":"2026-11-15"}`), &got); m != nil || got != (line{Size: 40, Due: time.Date(2026, 11, 15, 0, 0, 0, 0, time.UTC)}) {
		t.Errorf("got %+v, %v", got, m)
	}
}

func TestEncodeFollowsTheShape(t *testing.T) {
	got, err := gotype.Encode(struct {
		Day            time.Time
		Tags           []string
		Absent, Nulled *string
	}{Day: time.Date(2026, 11, 15, 9, 0, 0, 0, time.UTC)},
		shape(t, `{"properties":{"Day":{"type":"string","format":"date"},"Absent":{"type":"string"},"Nulled":{"type":["string","null"]}}}`))
	if want := `{"Day":"2026-11-15","Tags":[],"Nulled":null}`; err != nil || got.String() != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestFits(t *testing.T) {
	type Line struct {
		Quantity int     `json:"quantity"`
		Price    float64 `json:"price"`
		Note     *string `json:"note"`
		Parts    []Line  `json:"parts,omitempty"`
	}
	const rest = `"price":{"type":"number"},"note":{"type":"string"},"parts":{"type":"array","items":{"$ref":"#"}}},"type":"object","additionalProperties":false`
	const required = `,"required":["quantity","price"]}`
	for name, c := range map[string]struct{ schema, output, input string }{
		"same":      {`{"properties":{"quantity":{"type":"integer"},` + rest + required, "", ""},
		"new field": {`{"properties":{"quantity":{"type":"integer"},"new":{},` + rest + required, "", ""},
		"new and required": {`{"properties":{"quantity":{"type":"integer"},"new":{},` + rest + `,"required":["quantity","price","new"]}`,
			"", "`input.new` is required, but the Go type Line has no such field"},
		"renamed": {`{"properties":{"qty":{"type":"integer"},` + rest + `,"required":["price"]}`,
			"`output.quantity` is not in the schema, but the Go type Line.Quantity (int) uses it",
			"`input.quantity` is not in the schema, but the Go type Line.Quantity (int) uses it"},
		"optional": {`{"properties":{"quantity":{"type":"integer"},` + rest + `,"required":["price"]}`,
			"`output.quantity` may be missing or null, but the Go type Line.Quantity (int) always needs a value", ""},
		"nullable": {`{"properties":{"quantity":{"type":["integer","null"]},` + rest + required,
			"`output.quantity` may be missing or null, but the Go type Line.Quantity (int) always needs a value", ""},
		"widened": {`{"properties":{"quantity":{"type":"number"},` + rest + required,
			"`output.quantity` is a number, which does not fit the Go type Line.Quantity (int)", ""},
	} {
		messages := func(misfits []gotype.Misfit) (all string) {
			for _, m := range misfits {
				all += m.Message
			}
			return all
		}
		s, line := shape(t, c.schema), reflect.TypeFor[Line]()
		got := []string{messages(gotype.FitsOutput(line, s)), messages(gotype.FitsInput(line, s, "input"))}
		if diff := cmp.Diff([]string{c.output, c.input}, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

type writesItself struct{ Quantity int }

func (writesItself) MarshalJSON() ([]byte, error) { return []byte("7"), nil }

type readsItself struct {
	Quantity int `json:"quantity"`
}

func (*readsItself) UnmarshalJSON([]byte) error { return nil }

func TestMethodsDoNotHideARenamedField(t *testing.T) {
	renamed := shape(t, `{"type":"object","properties":{"qty":{"type":"integer"}},"required":["qty"]}`)
	for _, goType := range []reflect.Type{reflect.TypeFor[writesItself](), reflect.TypeFor[readsItself]()} {
		if len(gotype.FitsOutput(goType, renamed)) != 1 || len(gotype.FitsOutput(reflect.ArrayOf(1, goType), &schema.Shape{Types: schema.Array, Items: renamed})) != 1 {
			t.Errorf("%s fits a schema that lacks its field", goType)
		}
	}
	if misfits := gotype.FitsInput(reflect.TypeFor[writesItself](), shape(t, `{"type":"integer"}`), "input"); len(misfits) > 0 {
		t.Errorf("a type that writes itself was judged by its fields: %v", misfits)
	}
}
