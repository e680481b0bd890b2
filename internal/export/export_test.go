package export_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/internal/export"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/store"
)

func TestEachCallGivesItsLatestRightAnswerOrIsCounted(t *testing.T) {
	catalog, err := loader.OpenFS(fstest.MapFS{"order.yaml": {Data: []byte(
		"prompt: ${input.email}\ninput: {fields: {email: string}}\noutput: {fields: {n: integer, 'note?': string}}\n")}})
	if err != nil {
		t.Fatal(err)
	}
	today, err := catalog.Lookup("order")
	if err != nil {
		t.Fatal(err)
	}
	const (
		held      = `"content_kept": true, "input": {"email": "a"}, "result": {"held": {"n": 1}}, `
		corrected = held + `"review": {"value": {"n": 2}, "at": "2027-01-02T00:00:00Z"}`
		rejected  = held + `"review": {"status": "rejected", "at": "2027-01-02T00:00:00Z"}`
		later     = `"at": "2027-01-03T00:00:00Z"`
	)
	row, noAnswer, noInput, misfit := export.Counts{Rows: 1}, export.Counts{Skipped: 1, NoAnswer: 1}, export.Counts{Skipped: 1, NoInput: 1}, export.Counts{Skipped: 1, Misfit: 1}
	for _, c := range []struct {
		call   string
		counts export.Counts
		expect string
	}{
		{corrected, row, `{"n":2,"note":null}`},
		{corrected + `, "feedback": {"right": false, "value": {"n": 3}}`, row, `{"n":2,"note":null}`},
		{corrected + `, "feedback": {"right": false, "value": {"n": 3}, ` + later + `}`, row, `{"n":3}`},
		{corrected + `, "feedback": {"right": true, ` + later + `}`, row, `{"n":2,"note":null}`},
		{corrected + `, "feedback": {"right": false, ` + later + `}`, noAnswer, ""},
		{rejected, noAnswer, ""},
		{rejected + `, "feedback": {"right": true, "value": {"n": 1}}`, noAnswer, ""},
		{rejected + `, "feedback": {"right": true, ` + later + `}`, noAnswer, ""},
		{rejected + `, "feedback": {"right": true, "value": {"n": 1}, ` + later + `}`, row, `{"n":1}`},
		{rejected + `, "feedback": {"right": false, "value": {"n": 3}}`, row, `{"n":3}`},
		{held + `"feedback": {"right": true}`, row, `{"n":1,"note":null}`},
		{`"result": {}, "feedback": {"right": true, "input": {"email": "a"}}`, noAnswer, ""},
		{`"result": {}, "feedback": {"right": true, "value": {"n": 4}}`, noInput, ""},
		{`"result": {}, "feedback": {"right": false, "value": {"n": 4}, "input": {"email": "a"}}`, row, `{"n":4}`},
		{`"result": {}, "feedback": {"right": false, "value": {"m": 4}, "input": {"email": "a"}}`, misfit, ""},
		{`"result": {}, "feedback": {"right": false, "value": {"n": 4}, "input": {"mail": "a"}}`, misfit, ""},
	} {
		var call store.Call
		if err := json.Unmarshal([]byte(`{"id": "x", `+c.call+`}`), &call); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "rows.jsonl")
		counts, err := export.Write(path, func(yield func(store.Call, error) bool) { yield(call, nil) }, loop.Of(today).Pipeline)
		written, _ := os.ReadFile(path)
		expect := strings.TrimSuffix(strings.TrimPrefix(string(written), `{"call_id":"x","input":{"email":"a"},"expect":`), "}\n")
		if err != nil || counts != c.counts || expect != c.expect {
			t.Errorf("%s: %+v, %s, %v", c.call, counts, written, err)
		}
	}
}
