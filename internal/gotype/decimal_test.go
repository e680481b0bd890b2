package gotype_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
)

// amount is like shopspring's decimal: it reads digits with or without quotes, and writes them with.
type amount struct{ digits string }

func (a amount) MarshalJSON() ([]byte, error) { return json.Marshal(json.Number(a.digits).String()) }

func (a *amount) UnmarshalJSON(data []byte) error {
	return (*digits)(&a.digits).UnmarshalText([]byte(strings.Trim(string(data), `"`)))
}

// digits has only a text method, which reads no exponent.
type digits string

func (d *digits) UnmarshalText(text []byte) error {
	if *d = digits(text); strings.Trim(string(text), "-.0123456789") != "" {
		return errors.New("not a decimal")
	}
	return nil
}

// cents rounds what it reads.
type cents int64

func (c cents) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%.2f", float64(c)/100), nil }

func (c *cents) UnmarshalJSON(data []byte) error {
	f, err := strconv.ParseFloat(string(data), 64)
	*c = cents(math.Round(f * 100))
	return err
}

// touchy panics at anything but a string.
type touchy struct{ text string }

func (t *touchy) UnmarshalJSON(data []byte) error {
	t.text = strings.Split(string(data), `"`)[1]
	return nil
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	const long = "-12345678901234567890123.456789012345678901"
	for _, c := range []struct {
		target              any
		schema, given, want string
	}{
		{new(amount), "number", long, long},
		{new(amount), "number", "1.10", "1.10"},
		{new(amount), "string", `"1.10"`, `"1.10"`},
		{new(digits), "number", "125e-2", "1.25"},
		{new(digits), `number","string`, `"1.10"`, `"1.10"`},
		{new(amount), `number","string`, `"1.10"`, "1.10"},
		{new(cents), "number", "19.9", "19.90"},
		{new(json.Number), "number", long, long},
		{new(big.Rat), "number", long, long},
		{new(big.Rat), "string", `"1/3"`, `"1/3"`},
		{new(*big.Float), "number", "1." + strings.Repeat("0", 40) + "1", "1." + strings.Repeat("0", 40) + "1"},
		{new(big.Int), "integer", "4.0e30", "4" + strings.Repeat("0", 30)},
		{new([2]big.Rat), "array", "[0.1,2]", "[0.1,2]"},
		{new(map[int]amount), "object", `{"7":0.1}`, `{"7":0.1}`},
	} {
		if m := gotype.Decode(parse(t, c.given), c.target); m != nil {
			t.Errorf("%T: %v", c.target, m)
		} else if got, err := gotype.Encode(c.target, shape(t, `{"type":["`+c.schema+`"]}`)); err != nil || got.String() != c.want {
			t.Errorf("%T: %s came back as %s, %v; want %s", c.target, c.given, got, err, c.want)
		}
	}
}

func TestNumbersAreNeverRounded(t *testing.T) {
	const want = "The value is 1.005. It must be a number with fewer digits."
	if m := gotype.Decode(parse(t, "1.005"), new(cents)); m == nil || m.Message != want {
		t.Errorf("got %v, want %s", m, want)
	}
	for _, garbled := range []string{`".-5"`, `"1e5000000"`} {
		if m := gotype.Decode(parse(t, garbled), new(cents)); m == nil || !strings.Contains(m.Message, "plain digits") {
			t.Errorf("%s: got %v", garbled, m)
		}
	}
	if got, err := gotype.Encode(big.NewRat(1, 3), shape(t, `{"type":"number"}`)); got.Kind() == jsonval.Number {
		t.Errorf("a third became %s, %v", got, err)
	}
	if got, err := gotype.Encode(json.Number(`{"a":1}`), nil); err == nil {
		t.Errorf("a json.Number became %s", got)
	}
}

func TestWhatTypesWithMethodsFit(t *testing.T) {
	for goType, want := range map[reflect.Type][2]string{ // as an output, and as an input
		reflect.TypeFor[amount]():     {"integer number string", "number string"},
		reflect.TypeFor[digits]():     {"integer number string", "number string"},
		reflect.TypeFor[*big.Rat]():   {"integer number string", "number string"},
		reflect.TypeFor[big.Float]():  {"integer number string", "number string"},
		reflect.TypeFor[big.Int]():    {"integer string", "integer number string"},
		reflect.TypeFor[netip.Addr](): {"string", "string"},
		reflect.TypeFor[touchy]():     {"integer number string boolean array object", "object"},
	} {
		var outputs, inputs []string
		for name := range strings.FieldsSeq("integer number string boolean array object") {
			s := shape(t, `{"type":"`+name+`"}`)
			if len(gotype.FitsOutput(goType, s)) == 0 {
				outputs = append(outputs, name)
			}
			if len(gotype.FitsInput(goType, s, "input")) == 0 {
				inputs = append(inputs, name)
			}
		}
		if got := [2]string{strings.Join(outputs, " "), strings.Join(inputs, " ")}; got != want {
			t.Errorf("%s fits %q, want %q", goType, got, want)
		}
	}
}

func TestEditsKeepTheTypeThatMethodsAreKnownToFit(t *testing.T) {
	for _, c := range []struct {
		value               any
		root, known, edited string
		refused             bool
	}{
		{touchy{}, "output", "string", "object", true},
		{touchy{}, "output", "number", "integer", false},
		{readsItself{}, "output", "object", "string", true},
		{amount{}, "output", "number", "string", true},
		{amount{}, "output", "integer", "number", false},
		{amount{}, "output", "string", "number", false},
		{amount{}, "input", "string", "number", false},
		{writesItself{}, "input", "integer", "number", false},
		{writesItself{}, "context", "number", "integer", true},
	} {
		misfits := gotype.Retyped(reflect.TypeOf(c.value), shape(t, `{"type":"`+c.known+`"}`), shape(t, `{"type":"`+c.edited+`"}`), c.root)
		if len(misfits) > 0 != c.refused {
			t.Errorf("%T as %s, from %s to %s: %v", c.value, c.root, c.known, c.edited, misfits)
		}
	}
}

func TestNoMemberIsLostToAKeyOrAnArray(t *testing.T) {
	for text, target := range map[string]any{
		`{"::1":1,"0::1":2}`: new(map[netip.Addr]int), `{"one":1}`: new(map[int]int), `[1,2,3]`: new([2]int),
	} {
		if gotype.Decode(parse(t, text), target) == nil {
			t.Errorf("%s became %v", text, target)
		}
	}
}

func TestTreesAreNotCopied(t *testing.T) {
	given := parse(t, `[1,2]`)
	var decoded jsonval.Value
	if m := gotype.Decode(given, &decoded); m != nil {
		t.Fatal(m)
	}
	if encoded, err := gotype.Encode(decoded, nil); err != nil || &encoded.Items()[0] != &given.Items()[0] {
		t.Errorf("got a copy, %v", err)
	}
}

func TestEditsKeepTheChoicesThatTheAppMaySend(t *testing.T) {
	const free, ab, abc = `{"type":"string"}`, `{"enum":["a","b"]}`, `{"enum":["c","b","a"]}`
	for _, c := range []struct{ root, known, edited, want string }{
		{"input", abc, ab, `no longer allows "c"`},
		{"context", free, ab, "now allows only some values"},
		{"input", ab, abc, ""},
		{"input", ab, free, ""},
		{"output", abc, ab, ""},
	} {
		misfits := gotype.Retyped(reflect.TypeFor[[]string](), shape(t, `{"type":"array","items":`+c.known+`}`), shape(t, `{"type":"array","items":`+c.edited+`}`), c.root)
		if len(misfits) > 0 != (c.want != "") || len(misfits) > 0 && !strings.Contains(misfits[0].Message, c.want) {
			t.Errorf("%+v: %v", c, misfits)
		}
	}
}

func TestAFractionIsNeverRoundedToAWholeNumber(t *testing.T) {
	for number, fits := range map[string]bool{"0.99999999999999999": false, "1e-400": false, "1.0": true, "1e300": true, "19.989999999999998": true} {
		if m := gotype.Decode(parse(t, number), new(float64)); m == nil != fits {
			t.Errorf("%s: %v", number, m)
		}
	}
	if gotype.Decode(parse(t, "0.99999999"), new(float32)) == nil {
		t.Error("a float32 took a fraction as 1")
	}
}
