package celrules_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

// doubling returns let names v0 to v40, each made of the one before, as step says.
func doubling(first, step string) string {
	lets := []string{"let:\n  v0: '" + first + "'\n"}
	for i := range 40 {
		lets = append(lets, fmt.Sprintf("  v%d: '%s'\n", i+1, strings.ReplaceAll(step, "V", fmt.Sprint("v", i))))
	}
	return strings.Join(lets, "")
}

// absorbing returns a rule that would pass if `|| true` could absorb the end of the budget, and a rule after it.
func absorbing(rule string) string {
	return "rules:\n  - {rule: '" + rule + " || true', on_fail: warn}\n  - rule: output != ''\n"
}

// repeated returns rules that run a test on a and b without end.
func repeated(test string) string {
	return "let: {n: lists.range(9999)}\n" + absorbing(`n.all(a, n.all(b, a < 0 || `+test+`))`)
}

var (
	memoryHogs = map[string]string{
		"chained replace": absorbing(`output.replace("a", output).replace("a", output) == ""`),
		"text doubling":   doubling("output", "V + V") + absorbing(`v40 == ""`),
		"list doubling":   doubling("[1]", "V + V") + absorbing(`size(v40) == 0`),
		"shared parts":    doubling("[output]", "[V, V]") + absorbing(`string(v40) == ""`),
		"compared parts":  doubling("[output]", "[V, V]") + absorbing(`v40 == v40`),
		"range":           absorbing(`size(lists.range(1000000000)) == 0`),
		"split":           absorbing(`size(output.replace("a", output).split("")) == 0`),
		"join":            absorbing(`lists.range(100000).join(output) == ""`),
		"regex replace":   absorbing(`regex.replace(output, "a", output + output + output) == ""`),
	}
	workHogs = map[string]string{
		"nested loops":   absorbing(`lists.range(9999).all(a, lists.range(9999).all(b, lists.range(9999).all(c, a + b + c >= 0)))`),
		"quadratic find": absorbing(`size(regex.extractAll(output.replace("a", "aaaaaaaaaa"), "a*b|a")) == 0`),
		"wide pattern":   absorbing(`output.replace("a", output.substring(9000)).matches("(a?){999}b")`),
		"long search":    repeated(`output.indexOf(string(b)) < 0`),
		"size":           repeated(`size(b < 0 ? "" : output) > 0`),
		"arithmetic":     repeated(`near(a * 1.25, b * 0.5, 1000000)`),
		"fractions":      repeated(`a / 7 + b / 13 >= 0`),
		"long numbers":   repeated(`(1e300 + a) * (1e300 + b) / (1e200 + 7) > 0`),
		"number keys":    repeated(`[a / 4, b / 4] != [-1]`),
		"dates":          repeated(`(now + days(b)).getHours("Asia/Tokyo") >= 0`),
		"date texts":     repeated(`string(timestamp(b)) > "0001-01-01"`),
		"text order":     repeated(`string(b) + "x" > "!"`),
		"objects":        repeated(`{"k": a, "l": b} != {"k": -1}`),
		"small matches":  repeated(`string(b).matches(r"^\d+$")`),
		"word matches":   repeated(`!(b < 0 ? "" : output).matches(r"\b\w+é\b")`),
		"formats":        repeated(`"%.2f".format([b]) != ""`),
		"characters":     repeated(`size((b < 0 ? "" : output).charAt(1)) > 0`),
		"sorting":        repeated(`[b, a, 3, 1].sort()[0] >= 0`),
	}
	tenKilobytes = jsonval.NewString(strings.Repeat("a", 10_000))
)

func wantBothToFail(t *testing.T, findings []celrules.Finding, cause string) {
	t.Helper()
	if len(findings) != 2 || findings[1].OnFail != spec.Retry ||
		!strings.Contains(findings[0].Message, cause) || !strings.Contains(findings[1].Message, cause) {
		t.Errorf("findings = %+v, want two that say %q", findings, cause)
	}
}

func TestMemoryLimit(t *testing.T) {
	for name, intent := range memoryHogs {
		t.Run(name, func(t *testing.T) {
			wantBothToFail(t, mustCompile(t, intent).Begin(t.Context(), celrules.Vars{}).Rules(tenKilobytes), "limit of 256 MiB")
		})
	}
}

func TestWorkLimit(t *testing.T) {
	const megabyte = `output.replace("a", output.substring(9900))`
	findings := mustCompile(t, repeated("(b < 0 ? output : "+megabyte+").startsWith("+megabyte+" + output) == false")).Begin(t.Context(), celrules.Vars{}).Rules(tenKilobytes)
	wantBothToFail(t, findings, "limit of 250 million steps. Send less")
	for _, f := range findings {
		if f.Blocked != celrules.SpentBudget {
			t.Errorf("the model would be asked to repair %+v", f)
		}
	}
}

// doneLater is a context that is done once it has been asked often enough.
type doneLater struct {
	context.Context
	asked int
}

func (c *doneLater) Err() error {
	if c.asked++; c.asked > 2000 {
		return context.Canceled
	}
	return nil
}

// Every way of spending work must count it, or it could not be interrupted either.
func TestCancellation(t *testing.T) {
	skipSweepIfShort(t)
	for name, intent := range workHogs {
		t.Run(name, func(t *testing.T) {
			wantBothToFail(t, mustCompile(t, intent).Begin(&doneLater{Context: t.Context()}, celrules.Vars{}).Rules(tenKilobytes), "cancelled")
		})
	}
}

func TestNumbersCannotGrowWithoutEnd(t *testing.T) {
	findings := mustCompile(t, doubling("10", "V * V")+"rules: [{rule: v40 > 0}]").Begin(t.Context(), celrules.Vars{}).Rules(tenKilobytes)
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "too many digits") {
		t.Errorf("findings = %+v", findings)
	}
}

func TestLetIsComputedOnce(t *testing.T) {
	program := mustCompile(t, doubling("size(output)", "V + V")+"rules: [{rule: v40 == 10000 * 1099511627776}]")
	if findings := program.Begin(t.Context(), celrules.Vars{}).Rules(tenKilobytes); len(findings) > 0 {
		t.Errorf("findings = %+v", findings)
	}
}

// largeRules hold for largeCase, and would each be quadratic if done naively.
var largeRules = map[string]string{
	"mentions":  "rules: [{each: output.ids, rule: input.text.mentions(item) && !input.text.mentions(item + 'x')}]",
	"amounts":   "rules: [{each: output.ids, rule: input.text.mentions(index) && !input.text.mentions(today)}]",
	"quotes":    "rules: [{each: output.ids, rule: input.text.quotes(item + ' was') && !input.text.quotes(item + 'was')}]",
	"contains":  "rules: [{each: output.ids, rule: input.text.upperAscii().contains(item.upperAscii())}]",
	"in":        "rules: [{each: output.ids, rule: 'item in input.ids && has(input.byID[item]) && !(item in [\"1\", \"2\"])'}]",
	"in a loop": "rules: [{rule: 'output.ids.all(x, x in input.ids.map(y, y.trim()) && [x].isSubsetOf(input.ids))'}]",
	"sets":      "rules: [{rule: 'output.ids.isPermutationOf(input.ids.sort().distinct()) && output.ids.without(input.ids) == [] && output.ids.isUnique()'}]",
	"adjust":    "adjust: [{each: output.ids, set: {item: '${item.upperAscii()}'}}]\nrules: [{each: output.ids, rule: item.startsWith('ID')}]",
}

// largeCase has that many items, and 50 bytes of text for each.
func largeCase(items int) (celrules.Vars, jsonval.Value) {
	var text strings.Builder
	var ids []jsonval.Value
	var byID []jsonval.Member
	for i := range items {
		id := fmt.Sprint("id", i*7919%items)
		ids, byID = append(ids, jsonval.NewString(id)), append(byID, jsonval.Member{Name: id, Value: jsonval.NewBool(true)})
		fmt.Fprintf(&text, "The parcel %s\nwas left at the door on Tuesday.\n", id)
	}
	output := jsonval.NewObject().With("ids", jsonval.NewArray(ids...))
	return celrules.Vars{Input: output.With("text", jsonval.NewString(text.String())).With("byID", jsonval.NewObject(byID...))}, output
}

func runLarge(tb testing.TB, program *celrules.Program, vars celrules.Vars, output jsonval.Value) {
	attempt := program.Begin(tb.Context(), vars)
	adjusted, findings := attempt.Adjust(output)
	if findings = append(findings, attempt.Rules(adjusted.Value)...); len(findings) > 0 {
		tb.Errorf("%d findings, the first %+v", len(findings), findings[0])
	}
}

// Work that grows with the square of these values is over the budget, so rules
// that get to the last item took less. The text is enough for an index of two pieces.
func TestLargeValues(t *testing.T) {
	skipSweepIfShort(t)
	vars, output := largeCase(22_000)
	squared := mustCompile(t, "output: {type: object}\nrules: [{rule: 'output.ids.all(x, output.ids.all(y, x <= y || y <= x))'}]")
	if findings := squared.Begin(t.Context(), vars).Rules(output); len(findings) != 1 || !strings.Contains(findings[0].Message, "million steps") {
		t.Fatalf("these values are too small to spend the budget: %+v", findings)
	}

	withStray := output.With("ids", jsonval.NewArray(append(slices.Clone(output.Get("ids").Items()), jsonval.NewString("stray"))...))
	for name, rules := range largeRules {
		t.Run(name, func(t *testing.T) {
			program := mustCompile(t, "output: {type: object}\n"+rules)
			runLarge(t, program, vars, output)
			attempt := program.Begin(t.Context(), vars)
			adjusted, _ := attempt.Adjust(withStray)
			if findings := attempt.Rules(adjusted.Value); len(findings) != 1 || findings[0].Blocked == celrules.SpentBudget {
				t.Errorf("want one finding, for the last item; got %+v", findings)
			}
		})
	}
}

func TestOneProgramServesSeveralGoroutines(t *testing.T) {
	vars, output := largeCase(500)
	for name, rules := range largeRules {
		t.Run(name, func(t *testing.T) {
			program := mustCompile(t, "output: {type: object}\n"+rules)
			var group sync.WaitGroup
			for range 2 {
				group.Go(func() { runLarge(t, program, vars, output) })
			}
			group.Wait()
		})
	}
}
