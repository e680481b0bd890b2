package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

// answerRequest builds the request of an attempt: the first request, then the
// latest reply and the findings if there are any.
func (c *call) answerRequest(model string, dialect dialect, coached *coaching) *request {
	format := c.pipeline.format(dialect)
	built := &request{
		Model: model, System: format.system(c.prompt.System), Schema: format.native,
		Messages:        slices.Concat(format.examples, c.prompt.History, []provider.Message{c.prompt.User}, coached.turns(c.pipeline.IsText())),
		Stable:          len(format.examples),
		MaxOutputTokens: c.limits.OutputTokens, Params: c.pipeline.Params,
	}
	if !c.prompt.FixedSystem {
		built.Stable = -1
	}
	return built
}

// maxAdvice bounds a repair turn, however many findings there are.
const maxAdvice = 20

// coaching is what the model has to be told of its failed answers.
type coaching struct {
	failures        int
	reply           string // the latest, if it is usable
	latest, earlier []advice
	retried         map[string]bool // the checks that have had a retry
}

type advice struct{ check, text string }

func (c *coaching) learn(reply string, findings []finding) {
	if c.retried == nil {
		c.retried = make(map[string]bool)
	}
	var latest []advice
	seen := make(map[string]bool)
	repeated := func(a advice) bool {
		was := seen[a.text]
		seen[a.text] = true
		return was
	}
	for _, f := range findings {
		if f.means.ReachesModel() {
			latest = append(latest, advice{f.Check, f.instruction()})
			c.retried[f.Check] = true
		}
	}
	latest = slices.DeleteFunc(latest, repeated)
	c.earlier = slices.DeleteFunc(append(c.latest, c.earlier...), repeated)
	c.latest, c.reply = latest, reply
	c.failures++
}

// instruction is the advice, led by the path where the author's message does not name it.
func (f finding) instruction() string {
	text := clip(strings.TrimSpace(f.advice))
	if path := jsonval.Dotted(f.Path); f.Source == engine.FromValidator && !strings.Contains(text, path) {
		return path + ": " + text
	}
	return text
}

func (c *coaching) turns(text bool) (turns []provider.Message) {
	if c.failures == 0 {
		return nil
	}
	if c.reply != "" {
		turns = append(turns, provider.Message{Role: provider.Assistant, Text: c.reply})
	}
	var b strings.Builder
	// The number keeps each request different from the last, past any caching gateway.
	fmt.Fprintf(&b, "Answer %d was not accepted. Fix these problems:\n", c.failures)
	earlierRoom := min(len(c.earlier), max(maxAdvice-len(c.latest), maxAdvice/4))
	writeAdvice(&b, c.latest, maxAdvice-earlierRoom)
	if len(c.earlier) > 0 {
		b.WriteString("\nEarlier answers had these problems. Do not bring them back:\n")
		writeAdvice(&b, c.earlier, earlierRoom)
	}
	if text {
		b.WriteString("\nReply with the whole corrected text and nothing else.")
	} else {
		b.WriteString("\nReply with the whole corrected answer as JSON and nothing else.")
	}
	return append(turns, provider.Message{Role: provider.User, Text: b.String()})
}

// writeAdvice lists as much advice as there is room for, in order. The checks
// share the room in turns, so that one that fails on every line hides no other.
func writeAdvice(b *strings.Builder, all []advice, room int) {
	turn, taken := make([]int, len(all)), make(map[string]int)
	chosen := make([]int, len(all))
	for i, a := range all {
		chosen[i], turn[i] = i, taken[a.check]
		taken[a.check]++
	}
	slices.SortStableFunc(chosen, func(i, j int) int { return cmp.Compare(turn[i], turn[j]) })
	chosen = chosen[:min(room, len(chosen))]
	slices.Sort(chosen)
	for _, i := range chosen {
		b.WriteString("- " + strings.ReplaceAll(all[i].text, "\n", "\n  ") + "\n")
	}
	if rest := len(all) - len(chosen); rest > 0 {
		fmt.Fprintf(b, "- ...and %d more. Check the rest of the answer for the same mistakes.\n", rest)
	}
}
