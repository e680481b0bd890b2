package batch

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
)

const order = `
prompt: Check the order.
input:
  fields:
    sku: string
    unit_price?: number
    due?: date
    tags?: {items: string}
    ship?: {fields: {city: string, 'express?': boolean}}
context: {fields: {'limit?': integer, 'sku?': string}}
`

func compiled(t testing.TB, intent string) *loader.Revision {
	catalog, err := loader.OpenFS(fstest.MapFS{"it.yaml": {Data: []byte(intent)}}, loader.WithoutWatching())
	if err != nil {
		t.Fatal(err)
	}
	defer catalog.Close()
	revision, err := catalog.Lookup("it")
	if err != nil {
		t.Fatal(err)
	}
	return revision
}

func opened(t *testing.T, revision *loader.Revision, name, content string) (*input, error) {
	job := &Job{Revision: revision, Inputs: []string{filepath.Join(t.TempDir(), name)}}
	if strings.Contains(name, "facts") {
		job.Facts = []byte(`{"limit": 9}`)
	}
	if err := os.WriteFile(job.Inputs[0], []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	in, err := openInput(job)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { in.close() })
	return in, in.survey(t.Context(), func(call) bool { return true })
}

func TestColumnsFillFields(t *testing.T) {
	const schemaless, textual = "prompt: Read it.", "prompt: Read it.\ninput: string"
	const limited = schemaless + "\ncontext: {fields: {'limit?': integer}}"
	const namesakes = "prompt: Read it.\ninput: {fields: {input: string, context: string}}"
	for _, c := range []struct{ intent, name, content, want string }{
		{order, "names.csv", " SKU ;Unit Price;id\n007;1.234,5;x\n", `{"sku":"007","unit_price":1234.5} null`},
		{order, "nested.csv", "sku,Ship.City,ship.express,tags\na,Oslo,yes,\"[\"\"b\"\"]\"\n", `{"sku":"a","ship":{"city":"Oslo","express":true},"tags":["b"]} null`},
		{order, "empty.csv", "sku,ship.city,ship.express,due,id\n,,,,1\na,,no,,2\n", `{"sku":""} null {"sku":"a","ship":{"express":false,"city":""}} null`},
		{order, "facts.csv", "sku,limit,context.sku\na,,b\na,5,\n", `{"sku":"a"} {"limit":9,"sku":"b"} {"sku":"a"} {"limit":5}`},
		{order, "bad-cell.csv", "sku,unit_price\na,cheap\n", `In row 1 (line 2), column "unit_price": "cheap" is not a number`},
		{order, "date.csv", "sku,due\na,25/03/2027\n\nb,03/04/2027\n", "row 2 (line 4), column \"due\": \"03/04/2027\" could be 3 April 2027 or 4 March 2027"},
		{order, "number.csv", "sku,unit_price\na,1.234\n", `"1.234" could be`},
		{order, "points.csv", "sku,unit_price\na,3.142\nb,12.5\n", `{"sku":"a","unit_price":3.142}`},
		{order, "both-marks.csv", "sku;unit_price\na;3.142\nb;12.5\nc;1,5\n", `"3.142" could be`},
		{order, "points-and-comma.csv", "sku;unit_price\na;3,142\nb;12.5\n", `"3,142" could be`},
		{order, "other-column.csv", "sku,unit_price,limit\na,12.5,1.000\n", `"1.000" could be`},
		{order, "twice.csv", "sku,SKU\na,b\n", "columns 1 (\"sku\") and 2 (\"SKU\") both give `input.sku`"},
		{order, "misspelt.csv", "skus,due\na,\n", "no column gives the input field `sku`; did you mean `skus`?"},
		{order, "flat.jsonl", `{"SKU":7,"unit_price":1.234,"due":null,"ship":{"city":"Oslo"},"limit":"5"}`, `{"sku":"7","unit_price":1.234,"ship":{"city":"Oslo"}} {"limit":5}`},
		{order, "facts.jsonl", `{"input":{"sku":"a"},"context":{"sku":"b"}}`, `{"sku":"a"} {"limit":9,"sku":"b"}`},
		{schemaless, "all.csv", "Title,\nid,text,\n1,a,b\n", `{"id":"1","text":"a"} null`},
		{limited, "slip.csv", "text,context.limt\na,5\n", "did you mean `context.limit`?"},
		{limited, "spaced.csv", "text,Context Limit\na,5\n", "did you mean `context.limit`?"},
		{limited, "other-fact.csv", "text,context.team\na,5\n", "names no field of the context; the fields here are limit"},
		{limited, "bare.csv", "text,context\na,500\n", "is never sent to the model"},
		{limited, "whole-facts.csv", "text,context\na,\nb,\"{\"\"limit\"\":5}\"\n", `{"text":"a"} {"limit":9} {"text":"b"} {"limit":5}`},
		{order, "slip.csv", "sku,contxt.limit\na,5\n", "did you mean `context.limit`?"},
		{order, "notes.csv", "sku,context,context.notes\na,b,c\n", `{"sku":"a"} null`},
		{order, "quoted.csv", "sku, \"unit price\",id\n\"a, b\", 2,1\n", `{"sku":"a, b","unit_price":2} null`},
		{schemaless, "labelled.csv", "text,expect.kind\na,b\n", `{"text":"a"} null`},
		{schemaless, "doubtful.csv", "Names\nLee, Dana\nPark, Sam\n", "line 1 could be a title"},
		{schemaless, "named.csv", "id,input\n1,a\n", `"a" null`},
		{schemaless, "late-name.csv", "id,kind\n1,output\n2,input\n3,output\n", "line 1 could be a title"},
		{schemaless, "mixed.jsonl", `{"text":"a"}` + "\n" + `{"input":"b"}`, "In row 1 (line 1), there is nothing to send"},
		{namesakes, "wrapped.jsonl", `{"input":{"input":"a","context":"b"},"context":{"c":1}}`, `{"input":"a","context":"b"} {"c":1}`},
		{namesakes, "unwrapped.jsonl", `{"input":"a","context":"b"}`, `{"input":"a","context":"b"} null`},
		{textual, "late-name.csv", "word\nhello\ninput\nbye\n", "line 1 could be a title"},
		{textual, "titled.csv", "Words\ninput\nbye\n", `"bye" null`},
		{textual, "subtitled.csv", "Words\nMarch\n\ninput\nbye\n", `"bye" null`},
		{textual, "only.csv", "review\ngood, really\n", `"good, really" null`},
		{textual, "which.csv", "id,review\n1,good\n", "Name the column to send `input`"},
	} {
		var got []string
		if in, err := opened(t, compiled(t, c.intent), c.name, c.content); err != nil {
			got = append(got, err.Error())
		} else {
			for row, err := range in.each {
				if err != nil {
					t.Fatal(err)
				}
				call := row.read()
				if got = append(got, call.input.String(), call.context.String()); len(call.issues) > 0 {
					got = append(got, call.issues[0].Message)
				}
			}
		}
		if all := strings.Join(got, " "); !strings.Contains(all, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, all, c.want)
		}
	}
}

// Whatever file is accepted, each row gives one output row of the header's width, with no formula in it.
func FuzzCSVMapping(f *testing.F) {
	f.Add("Title\nsku;unit_price;due;=x\r\n\"a\nb\";-1,5;25.3.2027;@y\r\n")
	f.Add("sep=,\nsku,ship.city,tags\n5\" nail,=1,[1],extra\n")
	f.Add("\xff\xfes\x00k\x00u\x00\n\x00+\x00")
	revision := compiled(f, order)
	f.Fuzz(func(t *testing.T, content string) {
		in, err := opened(t, revision, "in.csv", content)
		if err != nil {
			return
		}
		l := layoutFor(&Job{Revision: revision, Output: "out.csv"}, in).(csvLayout)
		l.style.SepLine, l.style.Marked, l.style.UTF16 = false, false, false
		output := []byte(l.header())
		for row, err := range in.each {
			if err != nil {
				return
			}
			output = append(output, l.row(in.copied(row), Row{Outcome: engine.Failed, Answer: Answer{Summary: row.Cells[0].Text()}})...)
		}
		reader := csv.NewReader(bytes.NewReader(output))
		reader.Comma = l.style.Separator
		records, err := reader.ReadAll()
		if err != nil || len(records) != in.rows+1 {
			t.Fatalf("%d rows gave %q (%v)", in.rows, output, err)
		}
		for _, record := range records {
			for _, cell := range record {
				if cell = strings.TrimSpace(cell); strings.IndexAny(cell, "=+-@") == 0 && (cell[0] == '=' || strings.ContainsAny(cell[1:], "(=A@")) {
					t.Errorf("the cell %s could run", strconv.Quote(cell))
				}
			}
		}
	})
}
