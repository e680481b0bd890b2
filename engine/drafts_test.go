package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/spec"
)

const (
	streamedOrders = orders + "stream: true\n"
	streamedText   = "prompt: Greet ${input}\nstream: true\n"
)

// streamer is a fake model that writes each reply to its watcher in pieces.
type streamer struct {
	*fake
	piece func() int // the size of the next one
}

func byteByByte(steps ...step) streamer { return streamer{model(steps...), func() int { return 1 }} }

func (s streamer) Complete(ctx context.Context, request *provider.Request) (provider.Reply, error) {
	reply, err := s.fake.Complete(ctx, request)
	for rest := reply.Text; rest != "" && request.Watcher != nil; {
		size := min(len(rest), s.piece())
		request.Watcher.Append(rest[:size])
		rest = rest[size:]
	}
	return reply, err
}

// screen is a client that puts drafts together as the manual says.
type screen struct {
	answer any
	ever   strings.Builder // every draft's text and value
	bytes  int
	steps  []string // the events, with each run of drafts as one
}

func (s *screen) watch(event engine.Event) {
	s.steps = slices.Compact(append(s.steps, fmt.Sprint(event.Kind, event.Attempt)))
	s.ever.WriteString(event.Text + string(event.Value))
	s.bytes += len(event.Path) + len(event.Text) + len(event.Value)
	switch event.Kind {
	case engine.EventReset:
		s.answer = nil
	case engine.EventDraft:
		s.answer = put(s.answer, jsonval.Tokens(event.Path), event)
	}
}

func put(into any, path []string, draft engine.Event) any {
	if len(path) == 0 && draft.Value == nil {
		before, _ := into.(string)
		return before + draft.Text
	}
	if len(path) == 0 {
		var value any
		_ = json.Unmarshal(draft.Value, &value)
		return value
	}
	if object, ok := into.(map[string]any); ok {
		object[path[0]] = put(object[path[0]], path[1:], draft)
		return object
	}
	list := into.([]any)
	i, _ := strconv.Atoi(path[0])
	if i == len(list) {
		list = append(list, nil)
	}
	list[i] = put(list[i], path[1:], draft)
	return list
}

// check compares the events with their outline, and the drafts with the answer that passed.
func (s *screen) check(t *testing.T, r result, steps string) {
	t.Helper()
	var want any
	if r.Success {
		_ = json.Unmarshal(hidden.Get(r.Attempts[len(r.Attempts)-1].Answer).AppendJSON(nil), &want)
	}
	equal(t, "the drafts of "+r.RawOutput, s.answer, want)
	equal(t, "the events of "+r.RawOutput, strings.Join(s.steps, " "), steps)
}

func TestDraftsAddUpToTheAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := func() string {
		var words strings.Builder
		for range random.IntN(6) {
			words.WriteString(pick("a", " ", `\n`, `\"`, `\\`, "é", "こ", "😀", "<b>", "[x", "}", ",", "`", "«"))
		}
		return `"` + words.String() + `"`
	}
	some := func(open, end string, parts ...string) string {
		return open + strings.Join(slices.DeleteFunc(parts, func(string) bool { return random.IntN(3) == 0 }), ",") + end
	}
	record := func() string {
		return some("{", "}", `"a/~b":`+text(), `"n":`+pick("-1.5e3", "0", "null"), `"size":`+pick(`"Big"`, `"small"`),
			`"value":`+pick("null", some("{", "}", `"ok":true`)), `"tags":`+some("[", "]", text(), text()),
			`"either":`+pick(some("{", "}", `"x":`+text()), `{"y":1}`))
	}
	const object = `{"type":"object","additionalProperties":false,"properties":`
	const recordSchema = object + `{"a/~b":{"type":"string"},"n":{"type":["number","null"]},"size":{"enum":["Big","small"]},
		"value":{"type":["object","null"],"properties":{"ok":{"type":"boolean"}}},"tags":{"type":"array","items":{"type":"string"}},
		"either":{"anyOf":[` + object + `{"x":{"type":"string"}}},` + object + `{"y":{"type":"integer"}},"required":["y"]}]}}}`

	for output, generate := range map[string]func() string{
		recordSchema: record,
		`{"type":"array","items":` + recordSchema + `}`: func() string { return some("[", "]", record(), record(), record()) },
	} {
		document, _ := jsonval.Parse(output)
		compiled, _ := schema.Compile(document, schema.Source{})
		for _, dialect := range []provider.Dialect{provider.PromptOnly, provider.OpenAI, provider.Anthropic, provider.Gemini} {
			projected := projection.New(compiled, string(dialect))
			if dialect != provider.PromptOnly && projected.Native == nil {
				t.Fatal(projected.Reason)
			}
			writer := streamer{&fake{dialect: dialect}, func() int { return 1 + random.IntN(9) }}
			catalog := open(t, "prompt: List the parts of ${input}\nstream: true\noutput: "+document.String(), writer, spec.Config{})
			for range 100 {
				answer, _ := jsonval.Parse(generate())
				reply := strings.ReplaceAll(projected.Apply(answer).String(), "😀", pick("😀", `\ud83d\ude00`))
				if dialect == provider.Anthropic {
					reply = strings.ReplaceAll(reply, "Big", "big")
				}
				reply = fmt.Sprintf(pick("%s", " %s\n", "```json\n%s\n```", "<think>{\"n\":7}</think>\n%s"), strings.ReplaceAll(reply, `":`, pick(`":`, "\":\n ")))
				writer.steps = []step{says(reply)}
				var s screen
				s.check(t, catalog.Run(t.Context(), "it", "a bicycle", engine.Watch(s.watch)), "attempt1 draft1")
			}
		}
	}
}

func TestWhatIsWatched(t *testing.T) {
	const edit = `{"edits":[{"op":"replace","path":"/quantity","value":2}]}`
	long := strings.Replace(invalid, "A-1", strings.Repeat("A", 400), 1)
	dies := func(context.Context) (provider.Reply, error) {
		return provider.Reply{Text: `{"sku":"Z`}, &provider.Error{Fault: provider.Unavailable}
	}
	const repaired = "attempt1 draft1 findings1 reset1 attempt2 draft2"
	for name, test := range map[string]struct {
		intent string
		steps  []step
		want   string
	}{
		"a repair":          {"", []step{says(invalid), says(good)}, repaired},
		"an edit":           {"", []step{says(long), says(edit)}, repaired},
		"an unasked edit":   {"", []step{says(invalid), says(edit)}, repaired},
		"a cut-off":         {"", []step{stops(provider.CutOff, good[:9]), says(good)}, repaired},
		"a fallback model":  {"model: [a/m, a/n]", []step{dies, says(good)}, "attempt1 draft1 reset1 draft1"},
		"a dead stream":     {"", []step{dies}, "attempt1 draft1 reset1 findings1"},
		"no pass":           {"limits: {attempts: 1}", []step{says(invalid)}, "attempt1 draft1 findings1 reset1"},
		"a review":          {"rules: [{rule: output.quantity > 5, message: Few., on_fail: review}]", []step{says(good)}, "attempt1 draft1 findings1 reset1"},
		"the judge":         {"judge: always", []step{says(good), says(passes)}, "attempt1 draft1"},
		"prose first":       {"", []step{says("Here it is:\n" + good)}, "attempt1 draft1"},
		"a comment halfway": {"", []step{says(strings.Replace(good, ",", ", /* hm */", 1))}, "attempt1 draft1 reset1 draft1"},
	} {
		t.Run(name, func(t *testing.T) {
			var s screen
			s.check(t, run(t, streamedOrders+test.intent, byteByByte(test.steps...), engine.Watch(s.watch)), test.want)
			if shown := s.ever.String(); strings.Contains(shown, "replace") || strings.Contains(shown, "true") || strings.Contains(shown, "hm") {
				t.Errorf("the drafts were %s", shown)
			}
		})
	}
}

// retrier is a provider whose first try dies half way.
type retrier struct{ streamer }

func (r retrier) Complete(ctx context.Context, request *provider.Request) (provider.Reply, error) {
	request.Watcher.Append(`{"sku":"Z`)
	request.Watcher.Restart()
	return r.streamer.Complete(ctx, request)
}

func TestAProviderThatTriesAgainResets(t *testing.T) {
	var s screen
	s.check(t, run(t, streamedOrders, retrier{byteByByte(says(good))}, engine.Watch(s.watch)), "attempt1 draft1 reset1 draft1")
}

func TestAnAnswerThatWasNotStreamedComesWhole(t *testing.T) {
	catalog := open(t, streamedOrders+"cache: 1m", model(says(good)), spec.Config{})
	for _, fromCache := range []bool{false, true} {
		var s screen
		r := catalog.Run(t.Context(), "it", "x", engine.Watch(s.watch))
		s.check(t, r, "attempt1 draft1")
		equal(t, "from the cache", r.FromCache, fromCache)
	}
	var s screen
	s.check(t, catalog.Verify(t.Context(), "it", "x", good, engine.Watch(s.watch)), "attempt1 draft1")
}

func TestNothingStreamsUnlessFileAndCallerAsk(t *testing.T) {
	var s screen
	writer := byteByByte(says(good))
	contains(t, fmt.Sprint(run(t, orders, writer, engine.Watch(s.watch)).Warnings), "add `stream: true`")
	equal(t, "events", s.steps, []string{"attempt1"})
	run(t, streamedOrders, writer)
	if slices.ContainsFunc(writer.requests, func(r provider.Request) bool { return r.Watcher != nil }) {
		t.Error("a provider was asked to stream")
	}
}

func TestStreamBesideACheckThatHoldsBackWarns(t *testing.T) {
	r := run(t, streamedOrders+"rules: [{name: few, rule: output.quantity < 5, message: Many., on_fail: stop}]", model(says(good)))
	contains(t, fmt.Sprint(r.Warnings), "before the check `few` (`on_fail: stop`)")
}

func TestDraftsHoldNoReasoning(t *testing.T) {
	for _, form := range []string{
		"<think>SECRET</think>\n\n%s", "<think>SECRET <think>SECRET</think> SECRET</think>%s", "<think>Say \"</think>\" SECRET</think>%s",
		"◁think▷SECRET◁/think▷%s", "[THINK]SECRET[/THINK]%s", "[Reasoning]\nSECRET\n[Answer]\n%s", "```thinking\nSECRET\n```\n%s",
		"<|channel|>analysis<|message|>SECRET<|end|><|start|>assistant<|channel|>final<|message|>%s",
		"analysisSECRETassistantfinal%s", "Here is my thought process: SECRET Here is my response: %s",
		"Thinking...\nSECRET\n...done thinking.\n%s", `<details type="reasoning">SECRET</details>%s`, "%s\n<think>SECRET</think>",
	} {
		for intent, answer := range map[string]string{streamedOrders: good, streamedText: "Hello, Ann."} {
			var s screen
			s.check(t, run(t, intent, byteByByte(says(fmt.Sprintf(form, answer))), engine.Watch(s.watch)), "attempt1 draft1")
			if strings.Contains(s.ever.String(), "SE") {
				t.Errorf("%q was drafted as %q", form, s.ever.String())
			}
		}
	}
}

func TestReasoningWithNoOpeningIsWithdrawnAndThenExpected(t *testing.T) {
	unmarked := says("SECRET\n</think>\nHello.")
	catalog := open(t, streamedText+"model: a/"+t.Name(), byteByByte(unmarked, unmarked, says("Hello.")), spec.Config{})
	for i, steps := range []string{"attempt1 draft1 reset1 draft1", "attempt1 draft1", "attempt1 draft1"} {
		var s screen
		s.check(t, catalog.Run(t.Context(), "it", "Ann", engine.Watch(s.watch)), steps)
		equal(t, "the reasoning was shown", strings.Contains(s.ever.String(), "SECRET"), i == 0)
	}
}

func TestDraftsGrowInStepWithTheReply(t *testing.T) {
	reply := `{"` + strings.Repeat("k", 20_000) + `":[` + strings.Repeat("1,", 10_000) + `1],"text":"` + strings.Repeat("t", 5000) + `"}`
	var s screen
	writer := streamer{model(says(reply)), func() int { return 4 }}
	s.check(t, run(t, "prompt: Count ${input}\nstream: true\noutput: {type: object}", writer, engine.Watch(s.watch)), "attempt1 draft1")
	if s.bytes > 2*len(reply) {
		t.Errorf("%d bytes of drafts for a reply of %d", s.bytes, len(reply))
	}
}

func TestAStuckWatcherHoldsUpOnlyItsOwnCall(t *testing.T) {
	stuck, free := make(chan struct{}), make(chan struct{})
	writer := byteByByte(func(ctx context.Context) (provider.Reply, error) {
		<-stuck
		return says(good)(ctx)
	})
	catalog := open(t, streamedOrders+"cache: 1m", writer, spec.Config{})
	var s screen
	var first sync.WaitGroup
	block := sync.OnceFunc(func() {
		close(stuck)
		<-free
	})
	first.Go(func() {
		s.check(t, catalog.Run(t.Context(), "it", "x", engine.Watch(func(event engine.Event) {
			block()
			s.watch(event)
		})), "attempt1 draft1")
	})
	<-stuck
	equal(t, "the second call shared the answer", catalog.Run(t.Context(), "it", "x").FromCache, true)
	close(free)
	first.Wait()
}

func TestAWatcherThatPanicsSpoilsNoCall(t *testing.T) {
	expect(t, run(t, streamedOrders, byteByByte(says(good)), engine.Watch(func(engine.Event) { panic("oops") })), "passed attempts=1 calls=1")
}

func ExampleWatch() {
	catalog, err := loader.OpenFS(fstest.MapFS{"greet.yaml": {Data: []byte("prompt: Greet ${input} warmly.\nstream: true")}},
		loader.WithProvider("scripted", scripted.New(scripted.Text("Good morning, Ann."))), loader.WithModels("scripted/demo"))
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close()
	ctx := context.Background()

	result := catalog.Run(ctx, "greet", "Ann", engine.Watch(func(event engine.Event) {
		switch event.Kind {
		case engine.EventDraft:
			fmt.Print(event.Text)
		case engine.EventReset:
			fmt.Println(" [withdrawn]")
		}
	}))
	fmt.Println("", result.Outcome)
	// Output: Good morning, Ann. passed
}
