package loader_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// reader is a scripted model that takes a second over each request, and answers with what reply makes of it.
type reader struct {
	reply func(ctx context.Context, text string, repair bool) string
	slow  bool

	lock sync.Mutex
	sent []string
}

func (*reader) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (r *reader) Complete(ctx context.Context, request *provider.Request) (provider.Reply, error) {
	r.lock.Lock()
	r.sent = append(r.sent, fmt.Sprint(request.System, request.Messages))
	r.lock.Unlock()
	if r.slow {
		time.Sleep(time.Second)
	}
	text := r.reply(ctx, request.Messages[0].Text, len(request.Messages) > 1)
	return provider.Reply{Text: text, Stop: provider.Complete, Usage: provider.Usage{InputTokens: 900, OutputTokens: 100}}, ctx.Err()
}

// countLetters gives the length of the last word. It gets "slip" wrong once and "wrong" always, and never answers "hang".
func countLetters(ctx context.Context, text string, repair bool) string {
	word := text[strings.LastIndex(text, " ")+1:]
	switch {
	case word == "hang":
		<-ctx.Done()
	case word == "wrong", word == "slip" && !repair, strings.HasPrefix(text, "Guess"):
		return `{"letters": 0}`
	}
	return fmt.Sprintf(`{"letters": %d}`, len(word))
}

const (
	measuring = `input: {fields: {word: string}}
prompt: Count the letters of ${input.word}
output: {fields: {letters: integer}}
fallback: {letters: 1}
rules:
  - {name: counted, rule: output.letters > 0, message: Count again.}
  - {name: short, rule: output.letters < 9, message: That is a long word., on_fail: review}
  - {name: not-two, rule: output.letters != 2, message: That is a short word., on_fail: warn}
`
	summing = `input: {fields: {word: string, more: {items: string}}}
steps:
  - {name: first, run: measure}
  - {name: rest, run: measure, when: steps.first.letters > 1, each: input.more, input: {word: '${item}'}}
  - {name: again, run: measure, when: size(steps.rest) == 1}
output:
  fields:
    letters: {from: '[steps.first.letters] + steps.rest.map(r, r.letters)'}
    again?: {from: steps.again.letters}
rules:
  - {name: not-seven, rule: output.letters.sum() != 7, message: Not seven.}
`
)

type words struct {
	Word string   `json:"word"`
	More []string `json:"more"`
}

type job struct {
	*loader.Catalog
	t     *testing.T
	files fstest.MapFS
	model *reader
}

func openJob(t *testing.T, f files, opts ...loader.Option) *job {
	t.Helper()
	j := &job{t: t, files: f.fs(), model: &reader{reply: countLetters}}
	var err error
	j.Catalog, err = loader.OpenFS(j.files, append(opts, loader.WithProvider("test", j.model), loader.WithModels("test/model"), loader.WithSettleTime(0),
		loader.WithConfig(&spec.Config{Prices: map[string]spec.Price{"test/model": {Input: 10, Output: 10}}}))...)
	must(t, err)
	return j
}

func (j *job) sum(word string, more ...string) engine.Result[json.RawMessage] {
	return j.Run(j.t.Context(), "sum", words{word, append([]string{}, more...)})
}

func (j *job) save(path, text string) {
	j.files[path] = &fstest.MapFile{Data: []byte(text)}
	must(j.t, j.Reload())
}

func (j *job) problems(name string) loader.Diagnostics {
	statuses := j.Status()
	return statuses[slices.IndexFunc(statuses, func(s loader.Status) bool { return s.Name == name })].Problems.Errors()
}

func TestStepsMakeOneAnswer(t *testing.T) {
	for _, c := range []struct {
		words          []string
		ending         engine.Ending
		answer, saying string
		modelCalls     int
	}{
		{[]string{"one", "three", "slip"}, engine.EndPassed, `{"letters":[3,5,4]}`, "Step `rest`, item 2: Count again.", 4},
		{[]string{"a", "skipped"}, engine.EndPassed, `{"letters":[1]}`, "", 1},
		{[]string{"one", "is"}, engine.EndPassed, `{"letters":[3,2],"again":3}`, "Step `rest`, item 1: That is a short word.", 3},
		{[]string{"remarkable", "one", "magnificent"}, engine.EndReview, `{"letters":[10,3,11]}`, "Step `rest`, item 2: That is a long word.", 3},
		{[]string{"wrong", "one"}, engine.EndChecksFailed, "", "Step `first`: Count again.", 3},
		{[]string{"one", "four"}, engine.EndStopped, "", "Not seven.", 3},
	} {
		var logged []byte
		j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": summing}, loader.WithObserver(engine.Observer{
			OnResult: func(_ context.Context, call engine.Call, result engine.Result[json.RawMessage]) {
				line, err := json.Marshal(calllog.NewEntry(call, result))
				must(t, err)
				logged = append(append(logged, line...), '\n')
			},
		}))
		result := j.sum(c.words[0], c.words[1:]...)
		answer := string(result.Value)
		if result.Held != nil {
			answer = string(*result.Held)
		}
		if result.Ending != c.ending || answer != c.answer || result.ModelCalls != c.modelCalls || result.Usage.Total() != 1000*c.modelCalls || result.Fallback != nil {
			t.Fatalf("%v: got %s %s after %d model calls: %v", c.words, result.Ending, answer, result.ModelCalls, result.Issues)
		}
		wantText(t, fmt.Sprint(result.Issues, result.WarnIssues), c.saying)
		if first := result.Steps[0].Results[0]; (first.Value != nil) != result.Success || first.Held != nil || first.Fallback != nil {
			t.Errorf("%v: the first step shows %+v", c.words, first)
		}

		var entry calllog.Entry // of which there is one, for the whole
		must(t, json.Unmarshal(logged, &entry))
		if len(entry.Result.Attempts) > 0 {
			again := loop.Of(lookup(t, j.Catalog, "sum")).Replayer().Replay(t.Context(), entry.Call(), &entry.Result.Report)
			if again.Ending != result.Ending || string(again.Value) != string(result.Value) || again.ModelCalls != 0 {
				t.Errorf("%v: the replay gave %+v", c.words, again)
			}
		}
	}
}

func TestStepsWithGoTypesAndEvents(t *testing.T) {
	type total struct {
		Letters []int `json:"letters"`
	}
	j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": summing, "outer.yaml": "input: {fields: {word: string, more: {items: string}}}\n" +
		"steps: [{name: inner, run: sum}]\noutput: {fields: {letters: {from: steps.inner.letters}}}"})
	for name, want := range map[string]string{"sum": "first 0/1 first 1/1 rest 0/2 rest 1/2 rest 2/2 ", "outer": "inner 0/1 inner 1/1 "} {
		intent, err := loader.Bind[words, total](j.Catalog, name)
		must(t, err)
		var events string
		got, err := intent.Run(t.Context(), words{"one", []string{"three", "slip"}}, engine.Watch(func(e engine.Event) {
			if e.Kind == engine.EventStep {
				events += fmt.Sprintf("%s %d/%d ", e.Step, e.Done, e.Of)
			}
		})).Get()
		if must(t, err); !slices.Equal(got.Letters, []int{3, 5, 4}) || events != want {
			t.Errorf("%s: got %v, and the events %s", name, got, events)
		}
	}
}

func TestVerifyPutsEachReplyThroughItsStep(t *testing.T) {
	j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": summing})
	for reply, want := range map[string]engine.Ending{
		`{"first": {"letters": 3}, "rest": [{"letters": 5}, {"letters": 1}]}`: engine.EndPassed,
		`{"first": {"letters": 3}, "rest": [{"letters": 5}, {"letters": 0}]}`: engine.EndChecksFailed,
		`{"first": {"letters": 3}, "rest": [{"letters": 5}]}`:                 engine.EndStopped,
		`{"letters": [3, 5, 1]}`: engine.EndStopped,
		`Sure!`:                  engine.EndStopped,
	} {
		if got := j.Verify(t.Context(), "sum", words{"one", []string{"three", "a"}}, reply); got.Ending != want || len(j.model.sent) > 0 {
			t.Errorf("%s: got %s: %s", reply, got.Ending, got.FailureSummary)
		}
	}
}

// A goroutine that outlived the call would fail these tests, as a deadlock of their bubble.
func TestAFailedOrCancelledStepEndsTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": summing})
		j.model.slow = true
		began := time.Now()
		got := j.sum("one", append([]string{"two", "wrong"}, slices.Repeat([]string{"hang"}, 50)...)...)
		if got.Ending != engine.EndChecksFailed || got.FailureSummary != "Step `rest`, item 2: Count again." ||
			got.ModelCalls != 5 || *got.CostUSD != 0.05 || len(got.Steps[1].Results) != 9 || time.Since(began) != 4*time.Second {
			t.Errorf("got %s after %v and %d model calls: %s", got.Ending, time.Since(began), got.ModelCalls, got.FailureSummary)
		}

		ctx, hangUp := context.WithCancel(t.Context())
		time.AfterFunc(5*time.Second, hangUp)
		if got := j.Run(ctx, "sum", words{"one", []string{"two", "hang"}}); got.Ending != engine.EndCancelled || got.ModelCalls != 2 {
			t.Errorf("got %s after %d model calls", got.Ending, got.ModelCalls)
		}
	})
}

func TestLimitsCoverStepsThatRunAtOnce(t *testing.T) {
	many := slices.Repeat([]string{"word"}, 40)
	for _, c := range []struct {
		limits       string
		more         []string
		ending       engine.Ending
		mostRequests int
	}{
		{"", many, engine.EndPassed, 41}, // which is more than a call of one prompt may make
		{"limits: {model_calls: 41}", many, engine.EndPassed, 41},
		{"limits: {model_calls: 5}", many, engine.EndOverLimit, 5},
		{"limits: {cost_usd: 0.095}", many, engine.EndOverLimit, 10},
		{"limits: {cost_usd: 1, time: 6500ms}", many, engine.EndPassed, 41}, // with room to spare, they still run at once
		{"limits: {cost_usd: 0.405}", many, engine.EndOverLimit, 41},
		{"limits: {tokens: 3000}", many, engine.EndOverLimit, 3},
		{"limits: {time: 2500ms}", many, engine.EndOutOfTime, 1 + 16},
		{"", slices.Repeat([]string{"word"}, 100_000), engine.EndOverLimit, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": summing + c.limits})
			j.model.slow = true
			if got := j.sum("one", c.more...); got.Ending != c.ending || len(j.model.sent) > c.mostRequests {
				t.Errorf("%q: got %s after %d requests: %s", c.limits, got.Ending, len(j.model.sent), got.FailureSummary)
			}
		})
	}

	synctest.Test(t, func(t *testing.T) { // with no reply yet to go by, and through steps within steps
		j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": summing, "outer.yaml": `steps:
  - {name: all, run: sum, each: input, concurrency: 40, input: {word: '${item}', more: [a, b]}}
output: {fields: {all: {from: steps.all}}}
limits: {cost_usd: 0.025}`})
		j.model.slow = true
		if got := j.Run(t.Context(), "outer", many); got.Ending != engine.EndOverLimit || len(j.model.sent) != 3 {
			t.Errorf("got %s after %d requests: %s", got.Ending, len(j.model.sent), got.FailureSummary)
		}
	})

	synctest.Test(t, func(t *testing.T) { // waiting for the first takes none of the others' time
		j := openJob(t, files{"measure.yaml": measuring + "limits: {time: 1500ms}", "sum.yaml": `steps: [{name: all, run: measure, each: input, input: {word: '${item}'}}]
output: {fields: {all: {from: steps.all}}}
limits: {cost_usd: 1, time: 6500ms}`})
		j.model.slow = true
		must(t, j.Run(t.Context(), "sum", many).Err())
	})

	j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": strings.Replace(summing, "when: steps.first.letters > 1, ", "", 1)})
	got := j.sum("one", slices.Repeat([]string{"word"}, 100_000)...)
	if wantText(t, got.FailureSummary, "more than 1000 items"); len(j.model.sent) > 0 {
		t.Errorf("%d requests were sent for a list that was too long from the start", len(j.model.sent))
	}
}

func TestTwoHundredPagesAreReadAtOnceAndWhole(t *testing.T) {
	const everyFiftieth = "Fee rises are excluded."
	var text strings.Builder
	var want []string
	for page := 1; page <= 200; page++ {
		for n := range 30 {
			if n%7 == page%7 {
				want = append(want, fmt.Sprintf("Fee %d-%d is due in März.", page, n))
				text.WriteString(want[len(want)-1] + " ")
			}
			text.WriteString("The parties have read and understood all of the foregoing, and agree to it without any reservation. ")
		}
		if page%50 == 0 {
			want = append(want, everyFiftieth)
			text.WriteString(everyFiftieth)
		}
		text.WriteString("\f")
	}
	synctest.Test(t, func(t *testing.T) {
		model := &reader{slow: true, reply: func(_ context.Context, part string, repair bool) string {
			clauses := []map[string]string{}
			for _, rest := range strings.Split(part, "Fee ")[1:] {
				if sentence, _, whole := strings.Cut(rest, "."); whole && (repair || !strings.HasPrefix(rest, "77-")) {
					clauses = append(clauses, map[string]string{"topic": "payment", "quote": "Fee " + sentence + "."})
				} else if whole {
					clauses = append(clauses, map[string]string{"topic": "payment", "quote": "A fee is due."})
				}
			}
			reply, _ := json.Marshal(map[string]any{"clauses": clauses})
			return string(reply)
		}}
		catalog, err := loader.OpenFS(os.DirFS("../intents"), loader.Only("read-contract"), loader.WithProvider("test", model), loader.WithModels("test/model"))
		must(t, err)
		began := time.Now()
		result := catalog.Run(t.Context(), "read-contract", map[string]string{"text": text.String()})
		must(t, result.Err())
		parts := len(result.Steps[0].Results)
		t.Logf("%d parts and %d model calls of a second each took %v", parts, result.ModelCalls, time.Since(began))
		if time.Since(began) > time.Duration(parts)*time.Second/4 || result.ModelCalls > parts+2 {
			t.Fail()
		}

		var answer struct {
			Clauses []struct {
				Quote string
				At    struct{ Start, End, Page int }
			}
		}
		must(t, json.Unmarshal(result.Value, &answer))
		var got []string
		characters := []rune(text.String())
		for _, clause := range answer.Clauses {
			got = append(got, string(characters[clause.At.Start:clause.At.End]))
			if clause.Quote != everyFiftieth || clause.At.Page%50 != 0 {
				wantText(t, clause.Quote, fmt.Sprintf("Fee %d-", clause.At.Page))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAStepRunsWhatServes(t *testing.T) {
	j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": summing})
	want := func(ending engine.Ending) {
		t.Helper()
		if got := j.sum("one"); got.Ending != ending {
			t.Fatalf("got %s, want %s: %s", got.Ending, ending, got.FailureSummary)
		}
	}
	before := j.sum("one", slices.Repeat([]string{"word"}, 50)...).Revision

	j.save("measure.yaml", strings.Replace(measuring, "Count the", "Guess the", 1))
	for range 8 {
		j.sum("one")
	}
	if want(engine.EndPassed); j.sum("one").Revision == before {
		t.Error("the revision does not cover the step's")
	}

	j.save("sum.yaml", broken)
	j.save("measure.yaml", strings.Replace(measuring, "< 9", "< 3", 1))
	want(engine.EndReview)
	_, err := j.Rollback(t.Context(), "measure", "", "")
	must(t, err)
	want(engine.EndPassed)
	j.save("measure.yaml", broken+"disabled: true")
	want(engine.EndDisabled)
}

func TestAnEditThatWouldBreakItsUserIsRefused(t *testing.T) {
	j := openJob(t, files{"measure.yaml": measuring, "sum.yaml": summing})
	renamed := strings.NewReplacer("letters:", "length:", "output.letters ", "output.length ").Replace(measuring)
	_, drafted := j.Draft("measure", []byte(renamed))
	j.save("measure.yaml", renamed)
	for _, problems := range []loader.Diagnostics{drafted, j.problems("measure")} {
		wantText(t, problems, "`sum`, which runs it as a step, would not load", "no field `letters`")
	}
	if !j.sum("one").Success || !j.Run(t.Context(), "measure", map[string]string{"word": "one"}).Success {
		t.Error("the last good revisions do not serve")
	}

	j.save("sum.yaml", strings.NewReplacer("first.letters", "first.length", "r.letters", "r.length", "again.letters", "again.length").Replace(summing))
	if problems := slices.Concat(j.problems("measure"), j.problems("sum")); len(problems) > 0 {
		t.Errorf("with both files mended: %v", problems)
	}
}

// Each job may load only if no private value can reach the model.
func TestStepsThatDifferOnlyInContextSendTheSameBytes(t *testing.T) {
	const marking = `input: {fields: {word: string}}
context: {fields: {secret: string}}
prompt: Count the letters of ${input.word}
output: {fields: {letters: integer, mark: {from: context.secret}, twice: {from: output.letters * 2}}}
`
	firsts := []string{"", ", when: context.secret == 'gold'", ", context: {secret: '${context.secret}!'}"}
	passed := []string{
		"'${input.word}'", "'n${steps.first.letters}'", "'n${steps.first.twice}'", "'${steps.first.mark}'", "'${context.secret}'", "'${hidden}'",
		"'x${steps.first}'", "'x${has(steps.first)}'", "'x${steps.list.map(l, l.letters)}'", "'x${steps.list.map(l, l.mark)}'", "'x${steps.list}'",
		"'x${steps.list.filter(l, l.mark == \"gold\").size()}'", "'x${steps.list.sortBy(l, l.mark)[0].letters}'", "'x${steps.nested.mark}'", "'x${steps.nested.letters}'",
	}
	r, compared := rand.New(rand.NewPCG(17, 4)), 0
	for range 120 {
		text := fmt.Sprintf(`input: {fields: {word: string}}
context: {fields: {secret: string}}
let: {hidden: context.secret + "?"}
steps:
  - {name: first, run: mark%s}
  - {name: list, run: mark, each: '["a", "bb"]', concurrency: 1, input: {word: '${item}'}}
  - {name: nested, run: nest}
  - {name: last, run: measure, input: {word: %s}}
output: {fields: {letters: {from: steps.last.letters}}}
`, firsts[r.IntN(len(firsts))], passed[r.IntN(len(passed))])
		j := openJob(t, files{"measure.yaml": measuring, "mark.yaml": marking, "job.yaml": text, "nest.yaml": "input: {fields: {word: string}}\ncontext: {fields: {secret: string}}\n" +
			"steps: [{name: a, run: mark}]\noutput: {fields: {mark: {from: steps.a.mark}, letters: {from: steps.a.letters}}}"})
		if problems := j.problems("job"); len(problems) > 0 {
			wantText(t, problems, "never sent to a model")
			continue
		}
		var last [2]string
		for i, secret := range []string{"gold", "lead"} {
			j.model.sent = nil
			j.Run(t.Context(), "job", map[string]string{"word": "one"}, engine.WithFacts(map[string]string{"secret": secret}))
			if last[i] = j.model.sent[len(j.model.sent)-1]; len(j.model.sent) < 4 || strings.Contains(fmt.Sprint(j.model.sent), secret) {
				t.Fatalf("sent %q for\n%s", j.model.sent, text)
			}
		}
		if compared++; last[0] != last[1] {
			t.Fatalf("sent %q for\n%s", last, text)
		}
	}
	if compared < 25 {
		t.Errorf("only %d jobs loaded", compared)
	}
}
