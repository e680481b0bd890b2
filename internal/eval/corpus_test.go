package eval_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/intentd/intentd/internal/eval"
)

// These tests script mistakes on public rows, and count what must come of them without the code under test.

func corpus(t *testing.T, name string) (path, content string) {
	if os.Getenv("INTENTD_CORPUS") == "" {
		t.Skip("INTENTD_CORPUS is not set")
	}
	path = filepath.Join(os.Getenv("INTENTD_CORPUS"), name)
	data, err := os.ReadFile(path)
	must(t, err)
	return path, string(data)
}

// counts are an evaluation's figures by their paths in its JSON.
type counts map[string]float64

func (c counts) add(paths ...string) {
	for _, path := range paths {
		c[path]++
	}
}

func (c counts) flatten(path string, value any) {
	switch value := value.(type) {
	case float64:
		if value != 0 && !strings.HasSuffix(path, "_ms") {
			c[strings.TrimPrefix(path, ".")] = value
		}
	case map[string]any:
		for name, member := range value {
			c.flatten(path+"."+name, member)
		}
	case []any:
		for _, item := range value {
			if confusion, _ := item.(map[string]any); confusion["expected"] != nil {
				c.flatten(fmt.Sprint(path, ".", confusion["expected"], ">", confusion["actual"]), confusion["rows"])
			}
		}
	}
}

// rate finds the ends of the interval by bisection: the rates from which the count lies 1.96 deviations away.
func (c counts) rate(path string, count, of float64) {
	end := func(near, far float64) float64 {
		for range 60 {
			if p := (near + far) / 2; math.Abs(count-p*of) < 1.96*math.Sqrt(of*p*(1-p)) {
				near = p
			} else {
				far = p
			}
		}
		return near
	}
	c[path+".rate"], c[path+".low"], c[path+".high"] = count/of, end(count/of, 0), end(count/of, 1)
}

func (c counts) check(t *testing.T, figures *eval.Figures, fields ...string) {
	for _, kind := range []string{"right", "wrong", "held", "failed"} {
		c.rate(kind+"_rate", c[kind], c["rows"])
	}
	for _, field := range fields {
		c.rate("fields."+field+".right_rate", c["fields."+field+".right"], c["right"]+c["wrong"])
	}
	c["tokens"], c["cost_usd"] = 10*c["model_calls"], 0.1*c["model_calls"]
	c["per_right.tokens"], c["per_right.cost_usd"] = c["tokens"]/c["right"], c["cost_usd"]/c["right"]
	maps.DeleteFunc(c, func(_ string, value float64) bool { return value == 0 })

	var decoded any
	encoded, err := json.Marshal(figures)
	must(t, err)
	must(t, json.Unmarshal(encoded, &decoded))
	got := counts{}
	got.flatten("", decoded)
	if diff := cmp.Diff(c, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
	t.Logf("%d figures: %+v, %d failed", len(got), figures.Score, figures.Failed)
}

// wantSameRequests shows that no request depends on a label: other labels lead to the very same ones.
func wantSameRequests(t *testing.T, job eval.Job, intent string, m *model, relabelled string) {
	other := &model{answer: m.answer}
	evaluate(t, job, runOf(t, intent, other, relabelled))
	if !slices.Equal(slices.Sorted(slices.Values(m.sent)), slices.Sorted(slices.Values(other.sent))) {
		t.Error("other labels led to other requests")
	}
}

func TestCorpusOfBankingQuestions(t *testing.T) {
	path, content := corpus(t, "banking77.csv")
	rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	must(t, err)
	var categories []string
	for _, row := range rows[1:] {
		categories = append(categories, row[1])
	}
	categories = slices.Compact(categories)
	listed, err := json.Marshal(categories)
	must(t, err)
	// With no input schema, every column but that of the labels is sent.
	intent := fmt.Sprintf(`
prompt: ${input}
repair: whole
limits: {attempts: 2}
output: {fields: {category: {enum: %s}}}
rules: [{name: money-back, rule: '!output.category.contains("refund")', message: A person decides., on_fail: review}]`, listed)

	want, script, relabelled := counts{}, make(map[string][2]string), "text,category\n"
	for i, row := range rows[1:] {
		label := row[1]
		answer := label
		if i%5 == 0 {
			answer = categories[(slices.Index(categories, label)+1+i%2)%len(categories)]
		}
		replies := [2]string{answer, answer}
		if want.add("rows", "model_calls"); i%11 == 0 {
			replies[0] = "invented"
			want.add("model_calls", "checks.schema.caught")
		}
		switch held := strings.Contains(answer, "refund"); {
		case i%33 == 0:
			replies[1] = "invented"
			want.add("failed")
		case held && answer == label:
			want.add("held", "held_right", "fields.category.held_right", "checks.money-back.false_alarms")
		case held:
			want.add("held", "held_wrong", "fields.category.held_wrong", "checks.money-back.caught")
		case answer == label:
			want.add("right", "fields.category.right")
		default:
			want.add("wrong", "fields.category.wrong", "fields.category.confusions."+label+">"+answer)
		}
		script[row[0]], relabelled = replies, relabelled+quoted(row[0])+","+categories[0]+"\n"
	}
	m := &model{answer: func(prompt string, repair bool) string {
		var input struct{ Text string }
		_ = json.Unmarshal([]byte(prompt), &input) // a row that is not found shows in the figures
		if repair {
			return fmt.Sprintf(`{"category": %q}`, script[input.Text][1])
		}
		return fmt.Sprintf(`{"category": %q}`, script[input.Text][0])
	}}
	job := eval.Job{Columns: map[string]string{"category": "category"}}
	want.check(t, evaluate(t, job, runOf(t, intent, m, path)), "category")
	wantSameRequests(t, job, intent, m, file(t, "other.csv", relabelled))
}

func TestCorpusOfReceipts(t *testing.T) {
	path, content := corpus(t, "receipts.jsonl")
	const intent = asks + `
output: {fields: {company: string, date: date, total: number}}
rules:
  - {name: not-huge, rule: output.total < 100000, message: Too much.}
  - {name: large, rule: output.total < 100, message: A person decides., on_fail: review}
  - {name: old, rule: 'output.date >= date("2018-01-01")', message: Old., on_fail: warn}`
	type receipt struct {
		Text    string  `json:"text"`
		Company string  `json:"expect.company"`
		Date    string  `json:"expect.date"`
		Total   float64 `json:"expect.total"`
	}
	want, script, relabelled := counts{}, make(map[string][2]receipt), ""
	for line := range strings.Lines(content) {
		var label receipt
		must(t, json.Unmarshal([]byte(line), &label))
		n, answer := len(label.Text), label // by the text, since some receipts come twice
		answer.Company = strings.ToLower(strings.ReplaceAll(label.Company, " ", "  "))
		wrong := map[string]bool{"company": n%7 == 0, "date": n%9 == 0, "total": n%10 == 0}
		if wrong["company"] {
			answer.Company += " ltd"
		}
		if wrong["date"] {
			answer.Date = "2001-02-03"
		}
		if wrong["total"] {
			answer.Total += 90
		}
		first, verdict, fired, held := answer, "right", "false_alarms", ""
		if wrong["company"] || wrong["date"] || wrong["total"] {
			verdict, fired = "wrong", "caught"
		}
		alarms := make(map[string]bool)
		if want.add("rows", "model_calls"); n%4 == 0 {
			first.Total = 1e6
			want.add("model_calls")
			alarms["not-huge.caught"], alarms["large.caught"], alarms["old.caught"] = true, true, answer.Date < "2018"
		}
		if answer.Total >= 100 {
			held, alarms["large."+fired] = "held_", true
			want.add("held")
		}
		if want.add(held + verdict); answer.Date < "2018" {
			alarms["old."+fired] = true
		}
		for alarm, raised := range alarms {
			if raised {
				want.add("checks." + alarm)
			}
		}
		for field, isWrong := range wrong {
			want.add("fields." + field + "." + held + map[bool]string{true: "wrong", false: "right"}[isWrong])
		}
		other, err := json.Marshal(receipt{label.Text, "Other", "1999-01-01", 1})
		must(t, err)
		script[strings.TrimSpace(label.Text)], relabelled = [2]receipt{first, answer}, relabelled+string(other)+"\n"
	}
	m := &model{answer: func(prompt string, repair bool) string {
		r := script[prompt][0]
		if repair {
			r = script[prompt][1]
		}
		return fmt.Sprintf(`{"company": %q, "date": %q, "total": %.3f}`, r.Company, r.Date, r.Total)
	}}
	want.check(t, evaluate(t, eval.Job{}, runOf(t, intent, m, path)), "company", "date", "total")
	wantSameRequests(t, eval.Job{}, intent, m, file(t, "other.jsonl", relabelled))
}
