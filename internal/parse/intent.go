package parse

import (
	"cmp"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

var (
	judgeModes        = []string{string(spec.Never), string(spec.OnRequest), string(spec.Always)}
	unreadableChoices = []string{"fail", "pass"}
	repairChoices     = []string{"edit", "whole"}
	reasoningEfforts  = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
)

func (r *reader) intent(root *node, allowed *section) *intentfile.Intent {
	intent := &intentfile.Intent{Span: r.Span(0, 0)}
	r.root = root
	var samples []entry // read last, since the schemas say how
	entries := r.keys(whole(root), allowed)
	for _, e := range entries {
		switch e.name {
		case "description":
			intent.Description = strings.TrimSpace(r.text(e).Value)
		case "model":
			intent.Models = r.models(e)
		case "params":
			intent.Params = r.params(e)
		case "include":
			intent.Include = r.several(e, r.word)
		case "disabled":
			intent.Disabled = r.boolean(e)
		case "locale":
			intent.Locale = r.locale(e)
		case "input":
			intent.Input = r.schema(e, true)
		case "context":
			intent.Context = r.schema(e, false)
		case "output":
			intent.Output = r.schema(e, false)
		case "system":
			if system := r.text(e); system.Value != "" {
				intent.System = []intentfile.Text{system}
			}
		case "prompt":
			intent.Prompt = r.text(e)
		case "steps":
			intent.Steps = r.steps(e)
		case "history":
			intent.History = r.word(e)
		case "tables":
			intent.Tables = r.tables(e)
		case "let":
			intent.Let = r.lets(e)
		case "rules":
			intent.Rules = r.rules(e)
		case "validators":
			intent.Validators = r.validators(e)
		case "judge":
			intent.Judge = r.judge(e, &judgeKeys)
		case "limits":
			intent.Limits, intent.LimitSpans = r.limits(e)
		case "repair":
			intent.RepairWhole = choice[string](r, e, repairChoices) == "whole"
		case "escalate":
			intent.Escalate = r.escalation(e)
		case "stream":
			intent.Stream, intent.StreamSpan = r.boolean(e), e.key
		case "rollout":
			intent.Rollout = r.rollout(e)
		case "cache":
			intent.Cache = r.cacheTime(e)
		default:
			samples = append(samples, e)
		}
	}
	if len(samples) > 0 {
		r.samples(intent, samples)
	}
	if intent.Steps != nil {
		r.refuseAsking(intent, entries)
	} else {
		r.warnIfVague(intent)
	}
	return intent
}

// shapes say how to read the values that a file gives for its own schemas.
type shapes struct{ input, context, output, tables *schema.Shape }

func (r *reader) samples(intent *intentfile.Intent, entries []entry) {
	s := shapes{outline(intent.Input), outline(intent.Context), outline(intent.Output), rowsShape(intent.Tables)}
	if intent.Output == nil {
		s.output = textShape
	}
	for _, e := range entries {
		switch e.name {
		case "adjust":
			intent.Adjust = r.adjustments(e, s.output)
		case "fallback":
			intent.Fallback = r.data(e, s.output)
		case "examples":
			intent.Examples = r.examples(e, s)
		case "tests":
			intent.Tests = r.tests(e, s)
		}
	}
}

func (r *reader) models(e entry) []intentfile.Text {
	if e.Kind == jsonval.Array && len(e.Items) == 0 {
		r.failEmpty(e)
	}
	return r.several(e, r.word)
}

func (r *reader) params(section entry) (params spec.Params) {
	for _, e := range r.keys(section, &paramKeys) {
		switch e.name {
		case "temperature":
			params.Temperature = r.number(e, 2)
		case "top_p":
			params.TopP = r.number(e, 1)
		case "reasoning_effort":
			params.ReasoningEffort = choice[string](r, e, reasoningEfforts)
		}
	}
	return params
}

func (r *reader) judge(section entry, allowed *section) (judge intentfile.Judge) {
	if section.IsScalar() {
		return intentfile.Judge{Span: section.key, Mode: cmp.Or(choice[spec.JudgeMode](r, section, judgeModes), spec.OnRequest)}
	}
	judge.Span = section.key
	for _, e := range r.keys(section, allowed) {
		switch e.name {
		case "mode":
			judge.Mode = cmp.Or(choice[spec.JudgeMode](r, e, judgeModes), spec.OnRequest)
		case "criteria":
			judge.Criteria = r.text(e)
		case "model":
			judge.Models = r.models(e)
		case "on_unreadable":
			judge.PassUnreadable = choice[string](r, e, unreadableChoices) == "pass"
		}
	}
	return judge
}

func (r *reader) limits(section entry) (limits spec.Limits, spans map[string]intentfile.Span) {
	spans = map[string]intentfile.Span{}
	for _, e := range r.keys(section, &limitKeys) {
		spans[e.name] = e.Span
		switch e.name {
		case "attempts":
			limits.Attempts = r.count(e, 1)
		case "model_calls":
			limits.ModelCalls = r.count(e, 1)
		case "time":
			limits.Time = r.duration(e)
		case "request_time":
			limits.RequestTime = r.duration(e)
		case "output_tokens":
			limits.OutputTokens = r.count(e, 1)
		case "tokens":
			limits.Tokens = r.count(e, 1)
		case "cost_usd":
			if cost := r.number(e, math.Inf(1)); cost != nil && *cost == 0 {
				r.mismatch(e, "more than zero", "for no limit, remove the key")
			} else if cost != nil {
				limits.CostUSD = *cost
			}
		}
	}
	return limits, spans
}

func (r *reader) cacheTime(e entry) time.Duration {
	on, isSwitch := truth(e.node)
	if d, ok := parseDuration(e.Value); isSwitch && !on || ok && d == 0 {
		return 0
	}
	return r.duration(e)
}

func (r *reader) examples(list entry, s shapes) (examples []intentfile.Example) {
	for _, item := range r.list(list, exampleKeys.sample) {
		before := r.Count()
		var example intentfile.Example
		for _, e := range r.keys(item, &exampleKeys) {
			if e.name == "input" {
				example.Input = *r.data(e, s.input)
			} else {
				example.Output = *r.data(e, s.output)
			}
		}
		if r.Count() == before && !item.HasFault() && example.Input.Locate != nil && example.Output.Locate != nil {
			examples = append(examples, example)
		}
	}
	return examples
}

// warnIfVague warns of a prompt made only of words that name no task, such as
// "Do it" or "Process this", when nothing else tells the model what is wanted.
func (r *reader) warnIfVague(intent *intentfile.Intent) {
	const filler = " a an and the this that it these my me your you please do go run help handle process fix improve make be" +
		" better good nice best something stuff thing things with here is input data text todo tbd fixme xxx prompt "
	if len(intent.System)+len(intent.Include) > 0 || intent.History.Value != "" {
		return
	}
	words := 0
	for i, piece := range strings.Split(intent.Prompt.Value, "${") {
		if i > 0 {
			_, piece, _ = strings.Cut(piece, "}")
		}
		for word := range strings.FieldsFuncSeq(piece, func(r rune) bool { return !unicode.IsLetter(r) }) {
			if !strings.Contains(filler, " "+strings.ToLower(word)+" ") {
				return
			}
			words++
		}
	}
	if words > 0 { // a prompt that is all input passes on the caller's own request
		r.Warn(intent.Prompt.Span, "the prompt does not say what to do",
			"name the task and what a good answer holds, as in `List the products that this email orders.`")
	}
}

func (r *reader) escalation(section entry) intentfile.Escalation {
	escalation := intentfile.Escalation{Span: section.key, FromAttempt: 2}
	if section.Kind != jsonval.Object {
		escalation.Models = r.models(section)
		return escalation
	}
	for _, e := range r.keys(section, &escalateKeys) {
		if e.name == "model" {
			escalation.Models = r.models(e)
		} else {
			escalation.FromAttempt = r.count(e, 2)
		}
	}
	return escalation
}
