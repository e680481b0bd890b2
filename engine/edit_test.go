package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

const invoices = `
prompt: Extract the invoice from ${input}
output:
  fields:
    note?: string
    lines:
      items:
        fields: {sku: string, count: {type: integer, minimum: 1}, amount: number, 'tag?': string}
rules:
  - {name: line-adds-up, each: output.lines, rule: item.amount == item.count * 10, message: The amount is not ten times the count.}
`

// sums is one more rule, for 50 lines. Its finding is about the whole list.
const sums = "  - {name: sum, rule: 'output.lines.map(l, l.amount).sum() == 12750', message: The sum is off.}"

// invoice returns an answer in which the lines at those positions have a wrong amount.
func invoice(lines int, wrong ...int) string {
	written := make([]string, lines)
	for i := range written {
		amount := 10 * (i + 1)
		if slices.Contains(wrong, i) {
			amount++
		}
		written[i] = fmt.Sprintf(`{"sku":"A-%d","count":%d,"amount":%d}`, i, i+1, amount)
	}
	return `{"lines":[` + strings.Join(written, ",") + `]}`
}

func mend(line int) string {
	return fmt.Sprintf(`{"edits":[{"op":"replace","path":"/lines/%d/amount","value":%d}]}`, line, 10*(line+1))
}

// askedForEdits says so of each request.
func (f *fake) askedForEdits() (asked []bool) {
	for i := range f.requests {
		asked = append(asked, strings.Contains(f.lastTurn(i+1), "only the changes"))
	}
	return asked
}

func TestOneWrongLineIsRepairedByAnEdit(t *testing.T) {
	m := model(says(invoice(200, 17, 150)), says("Here you go:\n```json\n"+mend(17)+"\n```"), says(mend(150)))
	catalog := open(t, invoices+"cache: 1m", m, spec.Config{})
	r := catalog.Run(t.Context(), "it", "x")
	expect(t, r, "passed attempts=3 calls=3 1:validator/line-adds-up 1:validator/line-adds-up 2:validator/line-adds-up")
	equal(t, "value", string(r.Value), invoice(200))
	equal(t, "asked for edits", m.askedForEdits(), []bool{false, true, true})
	contains(t, m.lastTurn(2), "- /lines/17: The amount")
	equal(t, "the answer shown for the second edit", m.requests[2].Messages[1].Text, invoice(200, 150))
	equal(t, "the record", []any{r.Attempts[1].Edited, r.Attempts[1].Answer.String(), r.RawOutput}, []any{true, invoice(200, 150), mend(150)})
	equal(t, "from the cache", string(catalog.Run(t.Context(), "it", "x").Value), invoice(200))
}

func TestWhenTheWholeAnswerIsAskedFor(t *testing.T) {
	for name, c := range map[string]struct {
		intent  string
		replies []string
		edits   []bool
	}{
		"a short answer":                  {"", []string{invoice(2, 1), invoice(2)}, []bool{false, false}},
		"most lines are wrong":            {"", []string{invoice(12, 0, 1, 2, 3, 4, 5), invoice(12)}, []bool{false, false}},
		"the answer could not be read":    {"", []string{invoice(50)[:900], invoice(50)}, []bool{false, false}},
		"repair: whole":                   {"repair: whole", []string{invoice(50, 1), invoice(50)}, []bool{false, false}},
		"a whole answer comes anyway":     {"", []string{invoice(50, 1), invoice(50)}, []bool{false, true}},
		"the edit changed nothing":        {"", []string{invoice(50, 1), mend(2), invoice(50)}, []bool{false, true, false}},
		"the edit could not be made":      {"", []string{invoice(50, 1), mend(50), invoice(50)}, []bool{false, true, false}},
		"the edit could not even be read": {"", []string{invoice(50, 1), mend(1)[:30], invoice(50)}, []bool{false, true, false}},
	} {
		t.Run(name, func(t *testing.T) {
			m := model()
			for _, reply := range c.replies {
				m.steps = append(m.steps, says(reply))
			}
			equal(t, "passed", run(t, invoices+c.intent, m).Success, true)
			if equal(t, "asked for edits", m.askedForEdits(), c.edits); len(c.edits) == 3 {
				equal(t, "the answer shown", m.requests[2].Messages[1].Text, invoice(50, 1))
				contains(t, m.lastTurn(3), "Fix these problems", "lines[1]: The amount")
			}
		})
	}
}

func TestAWrongValueAtTheRightPlaceGetsAnotherEdit(t *testing.T) {
	m := model(says(invoice(50, 1)), says(strings.Replace(mend(1), "20", "22", 1)), says(mend(1)))
	equal(t, "value", string(run(t, invoices, m).Value), invoice(50))
	equal(t, "asked for edits", m.askedForEdits(), []bool{false, true, true})
	contains(t, m.lastTurn(2), `"path":"/lines/1"`)
}

func TestAModelThatCannotEditIsAskedForWholeAnswers(t *testing.T) {
	m := model()
	for range 3 {
		m.steps = append(m.steps, says(invoice(50, 1)), says(`{"edits":[]}`), says(invoice(50)))
	}
	m.steps = append(m.steps, says(invoice(50, 1)), says(invoice(50)))
	catalog := open(t, invoices, m, spec.Config{})
	for range 4 {
		equal(t, "passed", catalog.Run(t.Context(), "it", "x").Success, true)
	}
	equal(t, "asked for edits", m.askedForEdits()[6:], []bool{false, true, false, false, false})
}

func TestEditsKeepANativeSchema(t *testing.T) {
	for _, dialect := range []provider.Dialect{provider.OpenAI, provider.Compatible, provider.Anthropic, provider.Gemini} {
		line := `{"sku":"B","count":1,"amount":10}`
		if dialect == provider.OpenAI || dialect == provider.Compatible {
			line = `{"sku":"B","count":1,"amount":10,"tag":null}` // strict mode has no optional fields
		}
		m := model(says(invoice(50, 1)), says(`{"edits":[{"op":"replace","path":"/lines/1","value":`+line+`}]}`))
		m.dialect = dialect
		r := run(t, invoices, m)
		contains(t, string(r.Value), `{"sku":"B","count":1,"amount":10},`)
		contains(t, string(m.requests[1].Schema), `"edits"`, `"sku"`)
		equal(t, "system text, which a provider may have cached", m.requests[1].System, m.requests[0].System)
	}
}

func TestARepairThatShortensAListWarns(t *testing.T) {
	for _, repair := range []string{`{"edits":[{"op":"remove","path":"/lines/49"}]}`, invoice(49)} {
		catalog := open(t, invoices+"cache: 1m", model(says(invoice(50, 49)), says(repair)), spec.Config{})
		for range 2 { // the second from the cache
			equal(t, "warnings", catalog.Run(t.Context(), "it", "x").Warnings, []string{"A repair shortened `output.lines` from 50 entries to 49."})
		}
	}
}

func TestAnEditWhereNoFindingPointedWarns(t *testing.T) {
	strayed := strings.Replace(mend(1), "]", `,{"op":"replace","path":"/lines/8/sku","value":"A-7"}]`, 1)
	r := run(t, invoices, model(says(invoice(50, 1, 7)), says(strayed), says(mend(7))))
	equal(t, "warnings", r.Warnings, []string{"A repair also changed `output.lines[8].sku`, which no finding named."})
	r = run(t, invoices, model(says(invoice(50, 1, 7)), says(strayed), says(invoice(50))))
	equal(t, "warnings after a whole answer", r.Warnings, []string{})
	r = run(t, invoices, model(says(invoice(50, 1, 7)), says(strayed), says(strings.Replace(invoice(50), "A-8", "A-7", 1))))
	equal(t, "warnings after a whole answer that copies the change", len(r.Warnings), 1)
	r = run(t, invoices+sums, model(says(invoice(50, 1)), says(strayed)))
	equal(t, "warnings when the sum was off too", len(r.Warnings), 1)
	r = run(t, invoices+sums, model(says(invoice(49)), says(`{"edits":[{"op":"add","path":"/lines/-","value":{"sku":"A-49","count":50,"amount":500}}]}`)))
	equal(t, "warnings when only the sum was off", []any{r.Success, r.Warnings}, []any{true, []string{}})

	replace := func(path, value string) string {
		return `{"edits":[{"op":"replace","path":"` + path + `","value":` + value + `}]}`
	}
	lines := func(answer string) string { return answer[len(`{"lines":`) : len(answer)-1] }
	for edit, place := range map[string]string{
		replace("", invoice(50)): "",
		replace("", strings.Replace(invoice(50), "{", `{"note":"paid",`, 1)):                                           "note",
		replace("/lines", strings.Replace(lines(invoice(50)), "A-0", "B", 1)):                                          "lines[0].sku",
		replace("/lines", lines(invoice(51))):                                                                          "lines[50]",
		strings.Replace(mend(7), "]", `,{"op":"add","path":"/lines/-","value":{"sku":"B","count":1,"amount":10}}]`, 1): "lines[50]",
	} {
		want := []string{}
		if place != "" {
			want = append(want, "A repair also changed `output."+place+"`, which no finding named.")
		}
		equal(t, "warnings for "+place, run(t, invoices, model(says(invoice(50, 7)), says(edit))).Warnings, want)
	}
}

func TestAListThatWasAMistakeIsNotMissed(t *testing.T) {
	for _, first := range []string{`[{"note":"a"}]`, `{"edits":[1],"lines":[]}`} {
		r := run(t, invoices, model(says(first), says(invoice(1))))
		equal(t, "attempts and warnings", []any{len(r.Attempts), r.Warnings}, []any{2, []string{}})
	}
}

func TestASmallModelsEditIsBounded(t *testing.T) {
	for dialect, bounded := range map[provider.Dialect]bool{provider.Compatible: true, provider.Gemini: false} {
		m := model(says(invoice(50, 1)), says(mend(1)))
		m.dialect = dialect
		run(t, invoices, m)
		equal(t, "bounded", strings.Contains(string(m.requests[1].Schema), `"maxItems":8`), bounded)
	}
}

func TestAnEditThatSpoilsTheAnswerIsUndone(t *testing.T) {
	const badLine = `{"op":"add","path":"/lines/-","value":{"sku":"B","count":1,"amount":1}}`
	for name, c := range map[string]struct{ rules, edit string }{
		"one finding for another": {"", strings.Replace(mend(1), "]", ","+badLine+"]", 1)},
		"a miscounted line":       {"", `{"edits":[{"op":"replace","path":"/lines/2/sku","value":"A-1"}]}`},
		"the same, with a sum":    {sums, `{"edits":[{"op":"replace","path":"/lines/2/sku","value":"A-1"}]}`},
		"a broken schema":         {sums, `{"edits":[{"op":"replace","path":"/lines/2/count","value":"many"}]}`},
		"more findings":           {sums, `{"edits":[` + badLine + `]}`},
	} {
		for _, next := range []string{invoice(50), mend(1)} {
			m := model(says(invoice(50, 1)), says(c.edit), says(next))
			r := run(t, invoices+c.rules, m)
			equal(t, name, []any{string(r.Value), r.Warnings}, []any{invoice(50), []string{}})
			equal(t, name+": asked for edits", m.askedForEdits(), []bool{false, true, false})
			equal(t, name+": the answer shown", m.requests[2].Messages[1].Text, invoice(50, 1))
			contains(t, m.lastTurn(3), "Answer 2 was not accepted. Fix these problems:\n- lines[1]: The amount")
		}
	}
}

func TestAnEditThatLetsTheRulesRunGetsAnotherEdit(t *testing.T) {
	misfit := strings.Replace(invoice(50, 1, 2), `"amount":10}`, `"amount":"ten"}`, 1)
	m := model(says(misfit), says(mend(0)), says(invoice(50)))
	expect(t, run(t, invoices, m), "passed attempts=3 calls=3 1:verification/schema 2:validator/line-adds-up 2:validator/line-adds-up")
	equal(t, "asked for edits", m.askedForEdits(), []bool{false, true, true})
}

func TestAnEditThatIsCutOffIsNoAnswerThatWasCutOff(t *testing.T) {
	// A short answer is asked for whole, so as in a replay only the reply tells what it is.
	r := run(t, invoices, model(says(invoice(2, 1)), stops(provider.CutOff, mend(1)), says(invoice(2))))
	expect(t, r, "passed attempts=3 calls=3 1:validator/line-adds-up 2:provider/cut_off")
}

func TestABareListIsJSONPatch(t *testing.T) {
	r := run(t, invoices, model(says(invoice(50, 48, 49)), says(`[{"op":"remove","path":"/lines/48"},{"op":"remove","path":"/lines/48"}]`)))
	equal(t, "value", string(r.Value), invoice(48))
}

func TestHostileEditsFailCleanly(t *testing.T) {
	one := func(op, path, value string) string {
		return `{"edits":[{"op":"` + op + `","path":"` + path + `","value":` + value + `}]}`
	}
	for edit, check := range map[string]string{
		`{"edits":"none"}`: "edit",
		`{"edits":[7]}`:    "edit",
		`{"edits":[{"op":"replace","path":"/lines/1"}]}`:                                                   "edit",
		`{"edits":[{"op":"copy","from":"","path":"/note"}]}`:                                               "edit",
		`{"edits":[{"op":"remove","path":""}]}`:                                                            "edit",
		`{"edits":[{"op":"remove","path":"/lines/1"},{"op":"remove","path":"/lines/1"}]}`:                  "edit",
		`{"edits":[{"op":"remove","path":"/lines/1"},{"op":"replace","path":"/lines/1/sku","value":"B"}]}`: "edit",
		one("replace", "/lines/-1", "1"):                                                                   "edit",
		one("replace", "/lines/99999999999999999999", "1"):                                                 "edit",
		one("replace", "/lines/01/amount", "20"):                                                           "edit",
		one("add", "/lines/51", "1"):                                                                       "edit",
		one("replace", "/lines/1/sku/0", "1"):                                                              "edit",
		one("add", strings.Repeat("/a", 100_000), "1"):                                                     "edit",
		one("add", "/approved", "true"):                                                                    "schema",
		one("replace", "", "null"):                                                                         "schema",
		one("add", "/lines/1/tag", `"`+strings.Repeat("x", provider.MaxReplyBytes-100)+`"`):                "size",
		"[" + strings.Repeat(`{"op":"add","path":"/lines/0","value":0},`, 100_000) + `{"op":"add","path":"/note","value":""}]`: "edit",
	} {
		r := run(t, invoices+"limits: {attempts: 2}", model(says(invoice(50, 1)), says(edit)))
		if last := r.Issues[len(r.Issues)-1]; r.Ending != engine.EndChecksFailed || last.Check != check || len(last.Message) > 400 {
			t.Errorf("%.100s: %s, %.500s", edit, r.Ending, last)
		}
	}
}

// mutate returns v with some parts changed, and adds the changes to edits.
func mutate(random *rand.Rand, path string, v jsonval.Value, edits *[]jsonval.Value) jsonval.Value {
	change := func(op, path string, value jsonval.Value) jsonval.Value {
		*edits = append(*edits, jsonval.Builder{}.Text("op", op).With("path", jsonval.NewString(path)).With("value", value).Value())
		return value
	}
	some := func() jsonval.Value {
		choices := []string{`20`, `0`, `"B"`, `null`, `[]`, `{"sku":"N","count":3,"amount":30}`, `{"sku":"N","count":3,"amount":31}`, `"page\u000cfour"`}
		value, _ := jsonval.Parse(choices[random.IntN(len(choices))])
		return value
	}
	rarely := func() bool { return random.IntN(90) == 0 }
	if rarely() || path == "/lines/1/amount" && random.IntN(4) > 0 {
		if path == "/lines/1/amount" {
			return change("replace", path, jsonval.NewInt(20))
		}
		return change("replace", path, some())
	}
	var items []jsonval.Value
	for i, item := range v.Items() {
		if rarely() {
			items = append(items, change("add", fmt.Sprint(path, "/", i), some()))
		}
		if rarely() {
			change("remove", fmt.Sprint(path, "/", i), jsonval.Value{})
		} else {
			items = append(items, mutate(random, fmt.Sprint(path, "/", i), item, edits))
		}
	}
	var members jsonval.Builder
	for _, member := range v.Members() {
		if rarely() {
			change("remove", path+"/"+member.Name, jsonval.Value{})
		} else {
			members = members.With(member.Name, mutate(random, path+"/"+member.Name, member.Value, edits))
		}
	}
	switch {
	case v.Kind() == jsonval.Array && rarely():
		return jsonval.NewArray(append(items, change("add", path+"/-", some()))...)
	case v.Kind() == jsonval.Array:
		return jsonval.NewArray(items...)
	case v.Kind() == jsonval.Object && rarely():
		return members.With("tag", change("add", path+"/tag", some())).Value()
	case v.Kind() == jsonval.Object:
		return members.Value()
	}
	return v
}

func TestAnEditIsJudgedAsIfTheModelHadSentItsOutcome(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 2)), model()
	catalog := open(t, invoices+"adjust: [{each: output.lines, set: {sku: '${item.sku.lower()}'}}]\nlimits: {attempts: 2}", m, spec.Config{})
	first, _ := jsonval.Parse(invoice(10, 1))
	second := func(reply string) (string, bool) {
		m.steps, m.requests = []step{says(first.String()), says(reply)}, nil
		r := catalog.Run(t.Context(), "it", "x")
		judged, _ := json.Marshal([]any{r.Ending, r.Value, r.Issues, r.Adjustments, r.Attempts[1].Answer})
		return string(judged), r.Success
	}
	passed := 0
	for range 400 {
		var edits []jsonval.Value
		whole := mutate(random, "", first, &edits)
		if len(edits) == 0 {
			continue
		}
		edit := reply.Write(jsonval.Builder{}.With("edits", jsonval.NewArray(edits...)).Value())
		got, success := second(edit)
		want, _ := second(reply.Write(whole))
		if equal(t, edit, got, want); success {
			passed++
		}
	}
	if passed < 50 || passed > 300 {
		t.Errorf("%d edits passed, so one side of the checks is hardly tried", passed)
	}
}

func TestEscalation(t *testing.T) {
	config := spec.Config{Models: map[string][]string{"default": {"a/m"}, "careful": {"b/m"}}}
	answerers := func(intent string, careful step, options ...engine.Option) (names []string) {
		catalog := open(t, orders+intent, model(says(invalid)), config, loader.WithProvider("b", model(careful)))
		for _, attempt := range catalog.Run(t.Context(), "it", "x", options...).Attempts {
			names = append(names, attempt.Provider)
		}
		return names
	}
	equal(t, "from the second attempt", answerers("escalate: careful", says(invalid)), []string{"a", "b", "b"})
	equal(t, "from the third", answerers("escalate: {model: careful, from_attempt: 3}", says(good)), []string{"a", "a", "b"})
	equal(t, "when it is down", answerers("escalate: careful", fails(provider.Unavailable)), []string{"a", "a", "a"})
	equal(t, "when the caller names the model", answerers("escalate: careful", says(good), engine.WithModels("a/m")), []string{"a", "a", "a"})
}
