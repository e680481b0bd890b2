package parse

import (
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

var outcomes = []string{string(spec.Passed), string(spec.Held), string(spec.Failed)}

func (r *reader) tests(list entry, s shapes) (tests []intentfile.Test) {
	seen := names{}
	for _, item := range r.list(list, testKeys.sample) {
		before := r.Count()
		test := r.test(item, s)
		seen.claim(r, test.Name, "tests")
		if r.Count() == before && !item.HasFault() {
			tests = append(tests, test)
		}
	}
	return tests
}

func (r *reader) test(item entry, s shapes) intentfile.Test {
	test := intentfile.Test{Expect: intentfile.Expectation{Outcome: spec.Passed}}
	test.Name.Span = item.head() // a test with no name is still somewhere
	for _, e := range r.keys(item, &testKeys) {
		switch e.name {
		case "name":
			test.Name = r.text(e)
		case "now":
			test.Now = r.moment(e)
		case "input":
			test.Input = r.data(e, s.input)
		case "input_file":
			test.InputFile = r.word(e)
			if item.Get("input") != nil {
				r.Fail(e.key, "a test has `input` or `input_file`, not both", "remove one of them")
			}
		case "context":
			test.Context = r.data(e, s.context)
		case "tables":
			test.Tables = r.data(e, s.tables)
		case "judge":
			test.Judge = r.boolean(e)
		case "replies":
			test.Replies = []intentfile.Reply{}
			for _, reply := range r.list(e, replyKeys.sample) {
				test.Replies = append(test.Replies, r.reply(reply))
			}
		case "steps":
			if test.Steps = r.data(e, schema.Anything); e.Kind != jsonval.Object {
				r.mismatch(e, "the steps' names with their answers", "write `steps: {sorted: {kind: contract}}`")
			}
		case "expect":
			test.Expect = r.expectation(e, s.output)
		}
	}
	return test
}

func (r *reader) reply(item entry) intentfile.Reply {
	reply := intentfile.Reply{Span: item.head()}
	before := r.Count()
	for _, e := range r.keys(item, &replyKeys) {
		if e.name == "findings" {
			for _, validator := range r.named(e, "sku-in-stock: [A-1192 is sold out.]") {
				reply.Findings = append(reply.Findings, intentfile.StandIn{Validator: validator.keyText(), Messages: values(r.several(validator, r.text))})
			}
			continue
		}
		if reply.Kind != "" {
			r.Fail(e.key, "this reply already has "+code(string(reply.Kind)), "each model call is an item of its own: start this one with `- `")
			continue
		}
		switch reply.Kind = intentfile.ReplyKind(e.name); reply.Kind {
		case intentfile.Answer, intentfile.Edit:
			// Not read by the schema: a script must be able to give a wrong type.
			reply.Answer = *r.data(e, schema.Anything)
		case intentfile.Verdict:
			reply.Problems = r.verdict(e)
		default:
			reply.Text = r.replyText(e)
		}
	}
	switch {
	case r.Count() > before, item.Faulty:
	case reply.Kind == "":
		r.Fail(reply.Span, "this reply does not say what the model returns", "add `answer`, `edit`, `text`, `refusal`, `cut_off`, `error` or `judge`")
	case reply.Findings != nil && reply.Kind != intentfile.Answer && reply.Kind != intentfile.Edit && reply.Kind != intentfile.RawText:
		r.Fail(reply.Span, "validators never see a reply of the kind "+code(string(reply.Kind)), "move `findings` to an `answer` or a `text`")
	}
	return reply
}

func (r *reader) verdict(e entry) []string {
	if e.Kind != jsonval.Array {
		r.mismatch(e, "a list of the judge's problems", "write `judge: []` for a pass, or `judge: [The quantity is wrong.]`")
		return nil
	}
	return values(r.several(e, r.text))
}

// replyText allows the empty text that other keys refuse: models do send it.
func (r *reader) replyText(e entry) string {
	switch {
	case e.Kind == jsonval.String && !e.Plain, e.Kind == jsonval.Null && !e.IsBlank() && e.name == "text":
		return e.Value
	case e.Kind == jsonval.Bool && e.name != "text":
		if !r.boolean(e) {
			r.mismatch(e, "text or `true`", "for an ordinary reply use `answer` or `text`")
		}
		return ""
	}
	return r.text(e).Value
}

func (r *reader) expectation(section entry, output *schema.Shape) intentfile.Expectation {
	expect := intentfile.Expectation{Outcome: spec.Passed, Spans: map[string]intentfile.Span{}}
	for _, e := range r.keys(section, &expectKeys) {
		expect.Spans[e.name] = e.Span
		switch e.name {
		case "outcome":
			expect.Outcome = choice[spec.Outcome](r, e, outcomes)
		case "attempts":
			expect.Attempts = new(r.count(e, 0))
		case "model_calls":
			expect.ModelCalls = new(r.count(e, 0))
		case "failed":
			expect.Failed = r.several(e, r.word)
		case "output":
			expect.Output = r.data(e, output)
		case "that":
			expect.That = r.several(e, r.text)
		}
	}
	return expect
}
