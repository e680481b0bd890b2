package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/edit"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/provider"
)

// maxAdvice bounds a repair turn, however many findings there are.
const maxAdvice = 20

// coaching is what the model has to be told of its failed answers.
type coaching struct {
	failures int
	// answer is the one that the latest findings are about, or null if it could not be read.
	answer          jsonval.Value
	reply           string // as the model wrote it, if it was whole and is usable
	findings        int    // how many the answer has
	editRoom        int    // the most changes that an edit should have, or 0 to ask for the whole answer
	latest, earlier []advice
	retried         map[string]bool // the checks that have had a retry
	rejected        []jsonval.Value // the answers so far, but for those that an edit spoilt
	unasked         []string        // the paths that edits have changed unasked
}

type advice struct {
	finding
	text string // all that makes it differ from other advice
}

// learn takes in an attempt that failed.
func (c *coaching) learn(a *attempt) {
	if c.failures++; c.spoiltBy(a) { // it is undone, or the model would copy the damage into its whole answer
		c.editRoom = 0
		return
	}
	c.rejected, c.unasked = append(c.rejected, a.read.value), c.unaskedAfter(a.read)
	if c.retried == nil {
		c.retried = make(map[string]bool)
	}
	var latest []advice
	for _, f := range a.findings {
		if f.means.ReachesModel() {
			latest = append(latest, advice{f, f.instruction(false)})
			c.retried[f.Check] = true
		}
	}
	// An edit at the right place with a wrong value is no reason to pay for the whole answer.
	helped := !a.asked.forEdit || c.helpedBy(a) || len(a.read.unasked) == 0 && !a.read.value.Equal(c.answer)
	if (a.asked.forEdit || a.read.edited) && a.read.value.IsNull() { // the answer stands as it was, and so do its findings
		latest, c.latest = append(latest, c.latest...), nil
	} else if c.answer, c.reply, c.findings = a.read.value, a.read.resendable, len(a.findings); a.read.edited {
		c.reply = ""
	}
	seen := make(map[string]bool)
	repeated := func(a advice) bool {
		was := seen[a.text]
		seen[a.text] = true
		return was
	}
	if c.editRoom = 0; helped && len(a.read.findings) == 0 {
		c.editRoom = editRoom(c.answer, c.findings)
	}
	latest = slices.DeleteFunc(latest, repeated)
	c.earlier = slices.DeleteFunc(append(c.latest, c.earlier...), repeated)
	c.latest = latest
}

// helpedBy reports whether a repair could be read, and left fewer findings. A weak model often trades one for another.
func (c *coaching) helpedBy(a *attempt) bool {
	return len(a.read.findings) == 0 && len(a.findings) < c.findings
}

// spoiltBy reports whether an edit did more harm than good. The count of findings
// alone does not tell, since the rules run only once the schema is met.
func (c *coaching) spoiltBy(a *attempt) bool {
	if !a.read.edited || len(a.read.findings) > 0 {
		return false
	}
	strayed := len(a.read.unasked) > 0
	worse := len(a.findings) > c.findings || len(a.findings) == c.findings && strayed
	stillFails := slices.ContainsFunc(a.findings, func(f finding) bool { return c.retried[f.Check] })
	brokeSchema := !c.retried[engine.CheckSchema] && slices.ContainsFunc(a.findings, func(f finding) bool { return f.Check == engine.CheckSchema })
	return stillFails && worse || brokeSchema && strayed
}

// unaskedAfter returns the paths that edits have changed unasked, up to and with r.
// A whole answer clears those that it did not copy.
func (c *coaching) unaskedAfter(r reading) []string {
	paths := slices.Concat(c.unasked, r.unasked)
	if r.edited || r.value.IsNull() {
		return paths
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		shown, _ := c.answer.At(path)
		written, _ := r.value.At(path)
		return !written.Equal(shown)
	})
}

// instruction is the advice, led by its place: as an edit would give it, or
// else as people write it, where the author's message does not name it.
func (f finding) instruction(forEdit bool) string {
	text := clip(strings.TrimSpace(f.advice))
	if forEdit && f.Path != "" {
		return f.Path + ": " + text
	}
	if path := jsonval.Dotted(f.Path); f.Source == engine.FromValidator && !strings.Contains(text, path) {
		return path + ": " + text
	}
	return text
}

func (c *coaching) turns(format *format, forEdit bool) (turns []provider.Message) {
	if c.failures == 0 {
		return nil
	}
	shown, request := c.reply, "Reply with the whole corrected answer as JSON and nothing else."
	switch {
	case forEdit:
		shown, request = reply.Write(c.answer), edit.Instruction(c.answer, c.latest[0].Path)
	case format.projection == nil:
		request = "Reply with the whole corrected text and nothing else."
	case shown == "" && !c.answer.IsNull():
		shown = format.write(c.answer)
	}
	if shown != "" {
		turns = append(turns, provider.Message{Role: provider.Assistant, Text: shown})
	}
	var b strings.Builder
	// The number keeps each request different from the last, past any caching gateway.
	fmt.Fprintf(&b, "Answer %d was not accepted. Fix these problems:\n", c.failures)
	earlierRoom := min(len(c.earlier), max(maxAdvice-len(c.latest), maxAdvice/4))
	writeAdvice(&b, c.latest, maxAdvice-earlierRoom, forEdit)
	if len(c.earlier) > 0 {
		b.WriteString("\nEarlier answers had these problems. Do not bring them back:\n")
		writeAdvice(&b, c.earlier, earlierRoom, false)
	}
	return append(turns, provider.Message{Role: provider.User, Text: b.String() + "\n" + request})
}

// writeAdvice lists as much advice as there is room for, in order. The checks
// share the room in turns, so that one that fails on every line hides no other.
func writeAdvice(b *strings.Builder, all []advice, room int, forEdit bool) {
	turn, taken := make([]int, len(all)), make(map[string]int)
	chosen := make([]int, len(all))
	for i, a := range all {
		chosen[i], turn[i] = i, taken[a.Check]
		taken[a.Check]++
	}
	slices.SortStableFunc(chosen, func(i, j int) int { return cmp.Compare(turn[i], turn[j]) })
	chosen = chosen[:min(room, len(chosen))]
	slices.Sort(chosen)
	for _, i := range chosen {
		b.WriteString("- " + strings.ReplaceAll(all[i].instruction(forEdit), "\n", "\n  ") + "\n")
	}
	if rest := len(all) - len(chosen); rest > 0 {
		fmt.Fprintf(b, "- ...and %d more. Check the rest of the answer for the same mistakes.\n", rest)
	}
}
