package eval_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/eval"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// model answers by its first message, and keeps all that it is sent. A reply is billed 10 tokens, at a cent each.
type model struct {
	answer func(prompt string, repair bool) string

	mu   sync.Mutex
	sent []string
}

func (*model) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (m *model) Complete(_ context.Context, request *provider.Request) (provider.Reply, error) {
	all := request.System
	for _, message := range request.Messages {
		all += "\n" + message.Text
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sent = append(m.sent, all)
	text := m.answer(strings.TrimSpace(request.Messages[0].Text), len(request.Messages) > 1)
	return provider.Reply{Text: text, Stop: provider.Complete, Usage: provider.Usage{InputTokens: 10}}, nil
}

// echo answers with its prompt or, on later attempts, with what follows a |.
func echo() *model {
	return &model{answer: func(prompt string, repair bool) string {
		first, later, changes := strings.Cut(prompt, "|")
		if repair && changes {
			return later
		}
		return first
	}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func runOf(t testing.TB, intent string, m *model, data ...string) eval.Run {
	config := &spec.Config{Prices: map[string]spec.Price{"test/model": {Input: 10_000}}}
	catalog, err := loader.OpenFS(fstest.MapFS{"it.yaml": {Data: []byte(intent)}}, loader.WithConfig(config), loader.WithProvider("test", m), loader.WithModels("test/model"))
	must(t, err)
	t.Cleanup(func() { must(t, catalog.Close()) })
	revision, err := catalog.Lookup("it")
	must(t, err)
	return eval.Run{Job: batch.Job{Revision: revision, Inputs: data, Concurrency: 4}}
}

func evaluate(t *testing.T, job eval.Job, runs ...eval.Run) *eval.Figures {
	t.Helper()
	job.Runs = runs
	all, err := eval.Evaluate(t.Context(), job)
	must(t, err)
	return all[len(all)-1]
}

const asks = "prompt: ${input.text}\ninput: {fields: {text: string}}\nrepair: whole\n"

func quoted(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }

const address = "{fields: {city: string, 'zip?': string}}"

func TestLabels(t *testing.T) {
	const right, wrong = "right", "wrong"
	for _, c := range []struct{ field, label, answer, want string }{
		{"string", " ＡＣＭＥ  Inc’s ", `"acme inc's"`, right},
		{"string", "cafe", `"café"`, wrong},
		{"string", "007", `"7"`, wrong},
		{"string", "NULL", "null", right},
		{"string", "null", `"a"`, wrong},
		{"string", "a", "null", wrong},
		{"number", "1.234,50", "1234.5", right},
		{"number", "0.3", "0.30000000000000004", wrong},
		{"number", "1.234", "1", "could be 1.234 (decimal point) or 1234"},
		{"number", "12 EUR", "12", "is not a number"},
		{"integer", "1.5", "1", "is not a whole number"},
		{"integer", "9007199254740993", "9007199254740992", wrong},
		{"{type: integer, maximum: 5}", "6", "1", "at most 5"},
		{"boolean", "Ja", "true", right},
		{"date", "25 Mar 2027", `"2027-03-25"`, right},
		{"date", "31.02.2027", `"2027-03-25"`, "is not a date"},
		{"{type: string, format: date-time}", "2027-03-25 14:30 +01:00", `"2027-03-25T13:30:00Z"`, right},
		{"{enum: [Late fee, other]}", "late  FEE", `"Late fee"`, right},
		{"{enum: [m, M]}", "m", `"M"`, wrong},
		{"{enum: ['null', other]}", "null", `"null"`, right},
		{"{enum: [1, 2]}", "3", "1", "is not one of the allowed values"},
		{"{enum: [late_fee, other]}", "late fee", `"other"`, "did you mean `late_fee`?"},
		{"{type: string, pattern: '^[A-Z]{3}$'}", "eur", `"EUR"`, right},
		{"{type: string, pattern: '^[A-Z]{3}$'}", "euro", `"EUR"`, "matches the pattern"},
		{"{type: [string, number]}", "9.0", "9", right},
		{"{items: string}", `["A", "b"]`, `["a", "B"]`, right},
		{"{items: string}", `["a", "b"]`, `["b", "a"]`, wrong},
		{"{items: string}", `["a"]`, `["a", "b"]`, wrong},
		{"{items: string}", "[]", "null", right},
		{"{items: string}", "null", "[]", right},
		{"{items: string}", "null", `["a"]`, wrong},
		{"{items: string}", "a, b", "[]", "write it as JSON"},
		{"{items: date}", `["25.3.2027"]`, `["2027-03-25"]`, right},
		{"{items: {enum: [a, b]}}", `["A", "c"]`, "[]", `"c" is not one of`},
		{"{items: {type: integer, minimum: 1}}", "[1, 0]", "[]", "x[1] must be at least 1"},
		{"{items: " + address + "}", `[{"city": "oslo"}]`, `[{"zip": "1", "city": "Oslo"}]`, right},
		{address, `{"zip": 150}`, `{"city": "Oslo", "zip": "150"}`, right},
		{address, `{"zip": null}`, `{"city": "Oslo", "zip": "150"}`, wrong},
		{address, `{"zip": "1"}`, `{"city": "Oslo"}`, wrong},
		{address, `{"cty": "Oslo"}`, "null", "did you mean `city`?"},
		{address, "[]", "null", "is not an object"},
		{"{type: object}", `{"a": 1}`, `{"a": 1, "b": 2}`, wrong},
	} {
		m, answer := echo(), `{"x": `+c.answer+"}"
		if c.answer == "null" {
			answer = "{}"
		}
		run := runOf(t, asks+"output: {fields: {'x?': "+c.field+"}}", m, file(t, "in.csv", "text,expect.x\n"+quoted(answer)+","+quoted(c.label)))
		all, err := eval.Evaluate(t.Context(), eval.Job{Runs: []eval.Run{run}})
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.Repeat(right, all[0].Right) + strings.Repeat(wrong, all[0].Wrong)
		}
		if !strings.Contains(got, c.want) || err != nil && len(m.sent) > 0 {
			t.Errorf("the label %s of %s, with the answer %s: got %q after %d calls, want %q", c.label, c.field, c.answer, got, len(m.sent), c.want)
		}
	}
}

func TestWhereLabelsStand(t *testing.T) {
	const nested = "output: {fields: {kind: string, 'ship?': " + address + ", 'stops?': {items: " + address + "}}}"
	const answer = `{"kind": "a", "ship": {"city": "Oslo"}, "stops": [{"city": "A"}, {"city": "B", "zip": "1"}]}`
	text := strings.ReplaceAll(answer, `"`, `\"`)
	for _, c := range []struct {
		output, name, content string
		job                   eval.Job
		want                  string
	}{
		{nested, "dotted.csv", "text,Expect.Ship.City\n" + quoted(answer) + ",oslo", eval.Job{}, "ship.city 1/0"},
		{nested, "mapped.csv", "text,The Kind\n" + quoted(answer) + ",b", eval.Job{Columns: map[string]string{"kind": "the kind"}}, "kind 0/1"},
		{nested, "whole.jsonl", `{"input": {"text": "` + text + `"}, "expect": {"kind": "A", "ship": null}}`, eval.Job{}, "kind 1/0 ship 0/1"},
		{nested, "empty.jsonl", `{"text": "` + text + `", "expect.kind": "a", "expect.ship": null}`, eval.Job{}, "kind 1/0"},
		{nested, "unordered.jsonl", `{"text": "` + text + `", "expect.stops": [{"city": "b"}, {"city": "a"}]}`, eval.Job{AnyOrder: []string{"stops"}}, "stops 1/0"},
		{nested, "twice.jsonl", `{"text": "` + text + `", "expect.stops": [{"city": "a"}, {"city": "a"}]}`, eval.Job{AnyOrder: []string{"stops"}}, "stops 0/1"},
		{"", "text.csv", "text,expect\nHello,hello", eval.Job{}, "value 1/0"},
		{nested, "order.csv", "text,expect.kind\na,b", eval.Job{AnyOrder: []string{"knd"}}, "did you mean `kind`?"},
		{nested, "required.csv", "text,expect.kind\na,null", eval.Job{}, "every answer has one"},
		{nested, "none.csv", "text,Ship\na,b", eval.Job{}, "no column has right answers. Name one after its field, such as `expect.ship`"},
		{"output: {fields: {nummer: string, summe: number}}", "alike.csv", "text,summe\na,1", eval.Job{}, "such as `expect.summe`"},
		{nested, "blank.csv", "text,expect.kind\na, ", eval.Job{}, "no row has a right answer"},
		{nested, "no-field.csv", "text,expect.knd\na,b", eval.Job{}, "did you mean `kind`?"},
		{nested, "slip.csv", "text,expect.kind,expected_ship\na,b,c", eval.Job{}, "Rename it `expect.ship`"},
		{nested, "no-column.csv", "text,label\na,b", eval.Job{Columns: map[string]string{"kind": "lable"}}, "did you mean `label`?"},
		{nested, "input.csv", "text\na", eval.Job{Columns: map[string]string{"kind": "text"}}, "no column gives the input field `text`"},
		{nested, "both.csv", "text,expect.kind,expect\na,b,\"{\"\"kind\"\":\"\"b\"\"}\"", eval.Job{}, "has two labels"},
	} {
		c.job.Runs = []eval.Run{runOf(t, asks+c.output, echo(), file(t, c.name, c.content))}
		all, err := eval.Evaluate(t.Context(), c.job)
		var got []string
		if err != nil {
			got = append(got, err.Error())
		} else {
			for name, field := range all[0].Fields {
				got = append(got, fmt.Sprintf("%s %d/%d", name, field.Right, field.Wrong))
			}
		}
		if slices.Sort(got); err == nil && strings.Join(got, " ") != c.want || err != nil && !strings.Contains(got[0], c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestChecksAreScoredOnEveryAnswerAsTheySawIt(t *testing.T) {
	const intent = asks + `
output: {fields: {n: integer}}
adjust: [{when: output.n < 0, set: {n: '${-output.n}'}, reason: No sign.}]
rules:
  - {name: odd, rule: output.n % 2 == 1, message: Even.}
  - {name: small, rule: output.n < 100, message: Large., on_fail: review}
  - {name: lucky, rule: output.n != 13, message: Unlucky., on_fail: warn}
  - {name: idle, rule: output.n != 77777, message: Never.}
`
	var data strings.Builder
	for _, row := range [][2]any{
		{`{"n": 2}|{"n": 3}`, 3},  // caught, and repaired
		{`{"n": -4}|{"n": 5}`, 4}, // right once adjusted, and talked out of it
		{`{"n": 6}`, 7},           // caught three times
		{`nothing|{"n": 13}`, 13},
		{`{"n": "x"}|{"n": 9}`, 9},
		{`{"n": 101}`, 101},
		{`{"n": 103}`, 1},
		{`{"n": 1}`, ""},
	} {
		fmt.Fprintf(&data, "%s,%v\n", quoted(row[0].(string)), row[1])
	}
	m := echo()
	got := evaluate(t, eval.Job{}, runOf(t, intent, m, file(t, "in.csv", "text,expect.n\n"+data.String())))
	if want := (eval.Score{Right: 3, Wrong: 1, HeldRight: 1, HeldWrong: 1}); got.Score != want || got.Failed != 1 || got.Unlabelled != 1 || got.Rows != 8 || got.ModelCalls != len(m.sent) {
		t.Errorf("got %+v", got)
	}
	for name, want := range map[string][2]int{"odd": {2, 1}, "small": {1, 1}, "lucky": {0, 1}, "idle": {0, 0}, "json": {1, 0}, "schema": {1, 0}} {
		if check := got.Checks[name]; check == nil || [2]int{check.Caught, check.FalseAlarms} != want {
			t.Errorf("%s: got %v, want %v", name, check, want)
		}
	}
}

func TestChoicesThatComeWithARowCountAsAnEnum(t *testing.T) {
	const intent = "prompt: ${input.text}\ninput: {fields: {text: string, teams: {items: string}}}\noutput: {fields: {x: {enum: '${input.teams}'}}}"
	const rows = `{"text": "1", "teams": ["a", "b"], "expect.x": "A"}` + "\n" + `{"text": "2", "teams": ["a", "c"], "expect.x": "%s"}`
	got := evaluate(t, eval.Job{}, runOf(t, intent, says(""), file(t, "in.jsonl", fmt.Sprintf(rows, "c"))))
	if confusions := fmt.Sprint(got.Fields["x"].Confusions); got.Right != 1 || confusions != `[{"c" "a" 1}]` {
		t.Errorf("got %+v and %s", got.Score, confusions)
	}
	_, err := eval.Evaluate(t.Context(), eval.Job{Runs: []eval.Run{runOf(t, intent, says(""), file(t, "in.jsonl", fmt.Sprintf(rows, "b")))}})
	if err == nil || !strings.Contains(err.Error(), `row 2 (line 2), column "expect.x": "b" is not one of the allowed values`) {
		t.Errorf("got %v", err)
	}
}

const letters = asks + "cache: 1h\noutput: {fields: {x: {enum: [a, b]}}}"

// says answers a, but b for the inputs that it lists.
func says(b string) *model {
	return &model{answer: func(prompt string, _ bool) string {
		if slices.Contains(strings.Fields(b), prompt) {
			return `{"x": "b"}`
		}
		return `{"x": "a"}`
	}}
}

func TestAnOutputIsComparedByInputAndByTodaysLabels(t *testing.T) {
	for _, name := range []string{"out.csv", "out.jsonl", "out.xlsx"} {
		before := runOf(t, letters, says("=1 4"), file(t, "in.csv", "text;verdict;expect.x\n=1;;a\n2;;a\n3;;a\n4;;a\n5;;\n"))
		before.Output = filepath.Join(t.TempDir(), name)
		evaluate(t, eval.Job{}, before)
		must(t, os.Remove(before.Output+".journal"))

		// The label of 4 has been corrected, so its old answer was right.
		first := file(t, "a.jsonl", `{"text": "4", "expect.x": "b"}`+"\n"+`{"text": "new", "expect.x": "a"}`)
		second := file(t, "b.csv", "expect.x,text\na,5\na,3\na,=1\n")
		got := evaluate(t, eval.Job{Against: before.Output}, runOf(t, letters, says("3"), first, second))
		if c := got.Comparison; fmt.Sprint(got.Better, got.Worse) != "[5] [1 4]" || c.Paired != 3 || c.RightBefore != 2 || c.Conclusion != eval.Unclear {
			t.Errorf("%s: got %+v", name, got.Changes)
		}

		m := says("")
		_, err := eval.Evaluate(t.Context(), eval.Job{Against: before.Output, Runs: []eval.Run{runOf(t, letters, m, file(t, "c.csv", "text,expect.x\n2,a\nother,a\nthird,a"))}})
		if err == nil || !strings.Contains(err.Error(), "has 1 of these 3 rows") || len(m.sent) > 0 {
			t.Errorf("%s: got %v after %d calls", name, err, len(m.sent))
		}
	}
}

func TestEditedDataIsScoredAgainAtNoCost(t *testing.T) {
	m := says("2")
	run := runOf(t, letters, m, file(t, "in.csv", "text,expect.x\n1,a\n1,a\n2,a\n3,\n"))
	run.Output, run.Concurrency = filepath.Join(t.TempDir(), "out.csv"), 1
	if got := evaluate(t, eval.Job{}, run); got.Right != 2 || got.Wrong != 1 || len(m.sent) != 3 {
		t.Errorf("the same input twice, with a cache: got %+v after %d calls", got.Score, len(m.sent))
	}
	must(t, os.WriteFile(run.Inputs[0], []byte("text,expect.x\n1,a\n1,a\n2,b\n3,a\n"), 0o666))
	for range 2 {
		if got := evaluate(t, eval.Job{}, run); got.Right != 4 || got.Tokens != 40 || len(m.sent) != 4 {
			t.Errorf("got %+v after %d calls", got.Score, len(m.sent))
		}
	}
	if written, _ := os.ReadFile(run.Output); strings.Count(string(written), ",right,") != 4 {
		t.Errorf("the output is:\n%s", written)
	}
}

func TestRunsShareOneBudgetAndGoOn(t *testing.T) {
	data, m := file(t, "in.csv", "text,expect.x\n1,a\n2,a\n3,a\n4,a\n"), says("")
	job := eval.Job{Runs: []eval.Run{runOf(t, letters, m, data), runOf(t, letters, m, data)}}
	for _, c := range []struct {
		budget      float64
		calls, left int
	}{{0.55, 6, 2}, {0.55, 6, 2}, {1, 8, 0}} {
		for i := range job.Runs {
			job.Runs[i].MaxCostUSD, job.Runs[i].Output = c.budget, fmt.Sprint(data, i, ".jsonl")
		}
		all, err := eval.Evaluate(t.Context(), job)
		if must(t, err); len(m.sent) != c.calls || all[1].Left != c.left || (all[1].Comparison.Conclusion == "") != (c.left > 0) {
			t.Errorf("with $%v: %d calls and %+v", c.budget, len(m.sent), all[1])
		}
	}
}

// A label is refused, or else it is scored; and an answer that spells it exactly is never wrong.
func FuzzLabels(f *testing.F) {
	for field, label := range []string{`" ﬁ-\n"`, "1e2", `"2027-03-25"`, `"B"`, `[{"city": "null"}]`, `{"a": [null, 1.0]}`} {
		f.Add(uint8(field), label)
	}
	var runs []eval.Run
	for _, field := range []string{"string", "number", "date", "{enum: [a, B, 1]}", "{items: " + address + "}", "{}"} {
		runs = append(runs, runOf(f, asks+"limits: {attempts: 1}\noutput: {fields: {x: "+field+"}}", echo()))
	}
	f.Fuzz(func(t *testing.T, field uint8, label string) {
		run := runs[int(field)%len(runs)]
		run.Inputs = []string{file(t, "in.jsonl", fmt.Sprintf(`{"text": %q, "expect.x": %s}`, `{"x": `+label+"}", label))}
		all, err := eval.Evaluate(t.Context(), eval.Job{Runs: []eval.Run{run}})
		if err != nil {
			return
		}
		if all[0].Scored() != all[0].Rows-all[0].Unlabelled || all[0].Wrong > 0 && !strings.Contains(strings.ToLower(label), "null") {
			t.Errorf("got %+v", all[0])
		}
	})
}
