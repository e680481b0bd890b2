package loop

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// reading is what checks 1 to 4 made of a reply.
type reading struct {
	value       jsonval.Value // null if it could not be read
	resendable  string        // the reply, if showing it to the model again would help
	edited      bool          // the reply was changes to an earlier answer
	unasked     []string      // the paths of those changes that no finding had named
	findings    []finding
	adjustments []engine.Adjustment
	warnings    []string
}

func unread(f finding) reading { return reading{findings: []finding{f}} }

// read is checks 1 to 4: the model meant to answer and got to the end, there
// is an answer, and there is only one way to read it.
func (c *call) read(got *modelReply, h *history) reading {
	editable := !h.coaching.answer.IsNull() && c.pipeline.TakesEdits()
	if got.Stop != provider.Complete {
		r := unread(c.unfinished(got))
		r.edited = editable && startsAnEdit().MatchString(got.Text)
		return r
	}
	if editable {
		if sent := editIn(got.Text); !sent.IsNull() {
			return c.readEdit(sent, got.dialect, h)
		}
	}
	return c.readWhole(got, &h.cutOff)
}

func (c *call) readWhole(got *modelReply, cutOff *reply.Lists) reading {
	if len(got.Text) > provider.MaxReplyBytes {
		message := fmt.Sprintf("The reply is larger than the limit of %d MiB. Ask for less in one call.", provider.MaxReplyBytes>>20)
		return unread(repairable(engine.FromVerification, engine.CheckSize, "", message).advising("Your reply was too large. " + c.moreCompactly()))
	}
	r, problem := c.pipeline.read(got.Text, got.dialect, cutOff)
	switch {
	case problem == nil:
	case problem.Empty:
		empty := repairable(engine.FromVerification, engine.CheckEmpty, "", problem.Message)
		if got.Detail != "" {
			empty.Message += " The provider says" + explained(got.Detail)
		}
		return unread(empty)
	default:
		r = unread(repairable(engine.FromVerification, engine.CheckJSON, problem.Path, problem.Message))
	}
	r.resendable = got.Text
	return r
}

func (c *call) unfinished(got *modelReply) finding {
	switch got.Stop {
	case provider.Refused:
		message := "The model refused to answer" + explained(cmp.Or(got.Detail, got.Text))
		return repairable(engine.FromProvider, engine.CheckRefusal, "", message).meaning(spec.Stop)
	case provider.BrokeSchema:
		message := "The provider found that the reply does not fit the schema" + explained(got.Detail)
		return repairable(engine.FromVerification, engine.CheckSchema, "", message).advising("Your reply did not fit the schema. Give an answer that does.")
	case provider.CutOff:
		limit := "the model's output limit"
		if c.limits.OutputTokens > 0 {
			limit = fmt.Sprintf("the output limit of %d tokens", c.limits.OutputTokens)
		}
		message := "The reply was cut off at " + limit + ". Raise limits.output_tokens, or ask for less."
		return repairable(engine.FromProvider, engine.CheckCutOff, "", message).advising("Your reply was cut off at the output limit. " + c.moreCompactly())
	default:
		message := "The reply stopped before it was complete" + explained(got.Detail)
		return repairable(engine.FromProvider, engine.CheckCutOff, "", message).advising("Your reply stopped before it was complete. Give the whole answer.")
	}
}

// moreCompactly asks for fewer tokens, and never for less of the answer.
func (c *call) moreCompactly() string {
	if c.pipeline.IsText() {
		return "Say the same in fewer words, and leave out nothing that was asked for."
	}
	return "Write the JSON without indentation or comments, and leave out no entry of any list."
}

// explained ends a sentence with a provider's own words, if there are any.
func explained(detail string) string {
	if detail = oneLine(detail); detail == "" {
		return "."
	}
	return ": " + clip(detail)
}

// read finds the answer in a reply, and undoes what the projection into a dialect did to it.
func (p *Pipeline) read(text string, dialect dialect, cutOff *reply.Lists) (r reading, _ *reply.Problem) {
	if p.IsText() {
		if text = reply.Text(text); text == "" {
			return r, &reply.Problem{Empty: true, Message: "The reply is empty. Write the answer."}
		}
		return reading{value: jsonval.NewString(text)}, nil
	}
	projected := p.format(dialect).projection
	written, repairs, problem := reply.Read(text, projected.Want())
	if problem != nil {
		return r, problem
	}
	value, recased := projected.Undo(written)
	r.value, r.warnings = value, repairs
	for _, change := range recased {
		r.adjustments = append(r.adjustments, engine.Adjustment{
			Path: change.Path, From: jsonval.AppendString(nil, change.From), To: jsonval.AppendString(nil, change.To),
			Reason: fmt.Sprintf("This provider may change letter case, and only %q matches.", change.To),
		})
	}
	for _, list := range cutOff.Shrunk(written) {
		path := list.Path
		if steps := jsonval.Tokens(path); len(steps) > 0 && written.Kind() != value.Kind() { // the projection wrapped the answer
			path = strings.TrimPrefix(path, jsonval.Join("", steps[0]))
		}
		if most := p.OutputShape().At(path).MaxItems; most > 0 && list.Has >= most {
			continue // the model had run past what the schema allows
		}
		message := fmt.Sprintf("The list `%s` has fewer different entries (%d) than the reply that was cut off (%d).", jsonval.Dotted("/output"+path), list.Has, list.Had)
		r.findings = append(r.findings, repairable(engine.FromVerification, engine.CheckCutOff, path, message+" Raise limits.output_tokens, or ask for less in one call.").
			advising(message+" Give every entry."))
	}
	return r, nil
}

// ReplyOf returns the reply that reads as answer, in no provider's dialect.
func (p *Pipeline) ReplyOf(answer jsonval.Value) string {
	if p.IsText() && answer.Kind() == jsonval.String {
		return answer.Text()
	}
	return reply.Write(answer)
}
