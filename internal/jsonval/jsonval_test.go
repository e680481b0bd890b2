package jsonval_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
)

func parse(t *testing.T, text string) jsonval.Value {
	t.Helper()
	v, err := jsonval.Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return v
}

func TestParseKeepsOrderAndNumbers(t *testing.T) {
	const text = `{"z":31415926535897932384626,"a":[1.10,true,false,null,{},[]],"m":"<é>\n\"","":""}`
	if got := parse(t, " \n"+text+"\r\n").String(); got != text {
		t.Errorf("got %s, want %s", got, text)
	}
}

func TestParseRefuses(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	parse(t, nested(jsonval.MaxDepth))
	parse(t, "1e400")
	for text, want := range map[string]error{
		``:                           jsonval.ErrUnfinished,
		`{"a": [1`:                   jsonval.ErrUnfinished,
		`{"a":1,"\u0061":2}`:         jsonval.ErrDuplicateName,
		`{} {}`:                      jsonval.ErrTrailing,
		`[1,]`:                       jsonval.ErrMalformed,
		`{1:2}`:                      jsonval.ErrMalformed,
		`{"a":}`:                     jsonval.ErrMalformed,
		`]`:                          jsonval.ErrMalformed,
		`NaN`:                        jsonval.ErrMalformed,
		"\"\xff\"":                   jsonval.ErrMalformed,
		`1e401`:                      jsonval.ErrNumberRange,
		`[1e-1000000000]`:            jsonval.ErrNumberRange,
		strings.Repeat("9", 401):     jsonval.ErrNumberRange,
		nested(jsonval.MaxDepth + 1): jsonval.ErrTooDeep,
	} {
		if _, err := jsonval.Parse(text); !errors.Is(err, want) {
			t.Errorf("Parse(%.30q) = %v, want %v", text, err, want)
		}
	}
}

func TestInt64(t *testing.T) {
	for text, want := range map[string]bool{"40": true, "40.0": true, "4e1": true, "40.5": false, "9223372036854775808": false, `"40"`: false} {
		if n, ok := parse(t, text).Int64(); ok != want || ok && n != 40 {
			t.Errorf("Int64(%s) = %d, %t", text, n, ok)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1,"b":[2.0]}`, `{"b":[2],"a":1e0}`, true},
		{`{"a":null}`, `{"b":null}`, false},
		{`9007199254740993`, `9007199254740992`, false},
		{`"1"`, `1`, false},
		{`true`, `false`, false},
	} {
		if got := parse(t, c.a).Equal(parse(t, c.b)); got != c.want {
			t.Errorf("%s equals %s: %t", c.a, c.b, got)
		}
	}
}

func TestPointers(t *testing.T) {
	v := parse(t, `{"lines":[{"a/b":7}]}`)
	pointer := jsonval.Join("/lines/0", "a/b")
	if got, ok := v.At(pointer); !ok || got.Text() != "7" {
		t.Errorf("At(%s) = %s, %t", pointer, got, ok)
	}
	if _, ok := v.At("/lines/1"); ok {
		t.Error("found an element past the end")
	}
	if got := jsonval.Dotted(pointer); got != "lines[0].a/b" {
		t.Errorf("Dotted = %s", got)
	}
	if changed := v.With("lines", jsonval.NewInt(1)); changed.String() != `{"lines":1}` || v.Get("lines").Kind() != jsonval.Array {
		t.Errorf("With gave %s and left %s", changed, v)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a":[1,2.5e3,"x\n",null,true],"b":{}}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := jsonval.Parse(text)
		if err != nil {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader([]byte(text)))
		decoder.UseNumber()
		var want any
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(v.Any(), want) {
			t.Fatalf("got %s; encoding/json gives %v, %v", v, want, err)
		}
		if !parse(t, v.String()).Equal(v) {
			t.Fatalf("%s changes when written and read again", v)
		}
	})
}
