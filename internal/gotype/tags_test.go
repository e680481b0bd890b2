package gotype_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/gotype"
)

func TestATagThatWouldCheckNothingIsRefused(t *testing.T) {
	for _, c := range []struct {
		value any
		tag   reflect.StructTag
		want  string
	}{
		{0, `jsonschema:"minimun=1"`, "did you mean `minimum`?"},
		{0, `jsonschema:"minimum=1, maximum=2"`, "did you mean `maximum`?"},
		{0, `jsonschema:"minimum=one"`, "`minimum=one` would check nothing"},
		{0, `jsonschema:"minimum=.5"`, "such as 0.5"},
		{0, `jsonschema:"minimum=1,minimum=2"`, "`minimum=1` would check nothing"},
		{0, `jsonschema:"minimum=3,maximum=2"`, "no value can fit"},
		{0, `jsonschema:"enum=1,enum=two"`, "`enum=two` would check nothing"},
		{0, `jsonschema:"minimum"`, "needs a value"},
		{0, `jsonschema:"required=true"`, "takes no value"},
		{0, `jsonschema:"-"`, "not a keyword"},
		{0, `jsonshema:"minimum=1"`, "did you mean `jsonschema`?"},
		{0, `jsonschema: "minimum=1"`, "Go cannot read"},
		{0, `json:"f",jsonschema:"minimum=1"`, "did you mean `jsonschema`?"},
		{0, `jsonschema:"minimum=1" jsonschema:"maximum=2"`, "only the first"},
		{0, `jsonschema_extras:"minimun=1"`, "did you mean `minimum`?"},
		{"", `jsonschema:"minimum=1"`, "would check nothing on the type string"},
		{"", `jsonschema:"format=e-mail"`, "did you mean `email`?"},
		{"", `jsonschema:"pattern=^\d+$"`, "each backslash twice"},
		{"", `jsonschema:"pattern=^a{1,2}$"`, "a comma in a value"},
		{"", `jsonschema:"pattern=("`, "pattern"},
		{"", `jsonschema:"enum=low,high"`, "its own `enum=`"},
		{"", `jsonschema:"the customer's name"`, "starts with `description=`"},
		{"", `enum:"low,high"`, "write `jsonschema:\"enum=...\"`"},
		{[]string{}, `jsonschema:"minItems=-1"`, "would check nothing"},
		{[][]int{}, `jsonschema:"minimum=1"`, "would check nothing"},
		{[]int{}, `jsonschema:"pattern=a"`, "checks nothing"},
		{map[string]int{}, `jsonschema:"minimum=1"`, "would check nothing"},
		{"", `jsonschema:"type=array,enum=a"`, "keywords suit the type"},
	} {
		_, err := gotype.Derive(reflect.StructOf([]reflect.StructField{{Name: "Size", Type: reflect.TypeOf(c.value), Tag: c.tag}}))
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), ".Size: ") {
			t.Errorf("%T `%s`: got %v, want %s", c.value, c.tag, err, c.want)
		}
	}
}
