package jsonval_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
)

func TestWeigh(t *testing.T) {
	const body = ` {"before": [1, {"input": 2}], "\u0069nput": {"a": ["x,]\"\u00e9", []]}, "text": "abc"}`
	for _, c := range []struct {
		text, path string
		want       jsonval.Weight
	}{
		{body, "input", jsonval.Weight{Size: 14, Values: 3, Memory: 64}},
		{body, "input a", jsonval.Weight{Size: 10, Values: 2, Memory: 32}},
		{body, "text", jsonval.Weight{Size: 3}},
		{body, "absent", jsonval.Weight{}},
		{body, "before input", jsonval.Weight{}},
		{`[[0,0,`, "", jsonval.Weight{Size: 6, Values: 2, Memory: 32}},
		{`[0,,,,]`, "", jsonval.Weight{Size: 7, Values: 1, Memory: 16}},
		{`["\`, "", jsonval.Weight{Size: 2}},
	} {
		if got := jsonval.Weigh(c.text, strings.Fields(c.path)...); got != c.want {
			t.Errorf("%s at %q: got %+v, want %+v", c.text, c.path, got, c.want)
		}
	}
}

func TestALargeValueTakesWhatItWeighs(t *testing.T) {
	list := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	var members []string
	for i := range 5000 {
		members = append(members, fmt.Sprintf(`"%d":%s`, i, list(`",]"`, 40)))
	}
	for name, text := range map[string]string{
		"numbers": list("0", 500_000),
		"lists":   list(list("0", 10_000), 50),
		"objects": list(`{"a":[]}`, 100_000),
		"members": "{" + strings.Join(members, ",") + "}",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		value := parse(t, text)
		runtime.ReadMemStats(&after)
		if took, weight := int64(after.TotalAlloc-before.TotalAlloc), jsonval.Weigh(text).Memory; took > weight*3/2 || took < weight/2 {
			t.Errorf("%s: took %d bytes, and weighs %d", name, took, weight)
		}
		if value.String() != text {
			t.Errorf("%s: changed in parsing", name)
		}
	}
}
