package reply

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
)

// The phrases by which prose says that its JSON is not the answer. They are
// narrow, as "I could not find a phone number, so it is null" goes with one that is.
const (
	cannot = `\b(i|we)('m| am|'re| are)?( really| simply| just)? (can ?not|can't|could not|couldn't|won't|will not|unable to|not able to|not allowed to|won't be able to|will not be able to) `

	refusal = cannot + `(help( you)?( with|\.|,|:|$)|assist|comply|fulfill?|answer|(do|provide|process|complete|share) (that|this|it|(the|your) (request|task)))` +
		`|\bi (must|have to) (decline|refuse)|\bi refuse` +
		`|\b(kann ich|ich kann)( \pL+){0,4} nicht( \pL+)? (helfen|weiterhelfen|beantworten)|je ne peux pas (vous |t')?(aider|répondre)` +
		`|no puedo (ayudar|responder)|não posso (ajudar|responder)|non posso (aiutar|rispondere)|niet( mee)? helpen|не могу( \pL+){0,2} помочь` +
		`|(无法|不能)(帮|协助|回答)|(お手伝い|お答え)できません`

	onlyAnExample = `\b(just|only|merely|purely) (an? |for )?(example|illustrat|template|placeholder|sample|sketch)` +
		`|\b(placeholder|dummy|made-up|made up|fake) (values|data)|\bnot (the|an?|my) (real |actual |final )?(answer|result)\b` +
		`|\b(ignore|disregard|scratch) (that|the above|the json)\b|\bfor illustration|\bexample only\b|\b(do not|don't) use (this|that|it)\W*(\n|$)` +
		`|\bvalues (are|were) (made.up|invented|fictional|fake|placeholders)|\n\W*(actually|wait|no)\W+(that|this)('s| is| was) (wrong|incorrect|not right)`

	// leavesOut says, in prose or in a comment, that the value is only a part of the answer.
	leavesOut = `\b(omitted|truncated|shortened|left out) (for brevity|for length|to save|due to (length|space))` +
		`|\b(remaining|rest of the) (\d+ )?(items|entries|lines|rows|records|list) (\pL+ ){0,2}(omitted|truncated|left out|not shown)`
	// trailsOff is the same in the shorter words of a comment.
	trailsOff = `^\W*(\.\.\.|…)|\b(and so on|\d+ more|more (items|entries|lines|rows|records))\b`

	// Each of these is in the sentence that leads up to the value.
	showsTheForm = `\b(format|structure|shape|layout|template|schema)\b[^,]{0,40}\b(would|could|might) (be|look)|\b(would|could|might) (have )?look(ed)? (\pL+ )?like` +
		`|\b(for example|for instance|e\.g\.|example|a placeholder)\W*$|\b(example|sample) (of the )?(format|structure|output|response|answer)|\bhypothetical` +
		`|\ban? (\pL+ )?(answer|response|reply|result) (looks|is shaped) like|\b(if (there|it|one|i|the( \pL+){1,3}) (were|had)|had (i|it|there))\b.*\bwould\b` +
		`|format (wäre|serait)|formato (ser[ií]a|sarebbe)|\b(zum beispiel|p[ao]r e[jx]empl[eo]|ad esempio|bijvoorbeeld)\W*$`
	supposes = `\b(example|sample|template|if you|if it|if there|if i|had (i|it|there)|otherwise|normally|usually|typically|(format|structure) (is|looks))\b` +
		`|\b(the|this) (format|structure|shape|schema)\W*$|\b(i would( have)? \pL+|would be)\W*$`

	// inability makes a value that is supposed no answer.
	inability = cannot + `|\b(sorry|unfortunately|apologi[sz]e|(did not|didn't|haven't|have not) (provide|include|attach|give|send))`
)

var (
	disowning = lazy.Regexp(refusal + "|" + onlyAnExample + "|" + leavesOut)
	eliding   = lazy.Regexp("(?i)" + leavesOut + "|" + trailsOff)
	showing   = lazy.Regexp(showsTheForm)
	supposing = lazy.Regexp(supposes)
	unable    = lazy.Regexp(inability)
	quotation = lazy.Regexp(`"[^"\n]*"|“[^”\n]*”|(?m:^>.*)`)
	// sentenceEnd is followed by more words.
	sentenceEnd = lazy.Regexp(`(?s)^.*\pL\pL[.!?]\s+\b`)
	placeholder = lazy.Regexp(`^(\.\.\.|…|<[\pL _-]{4,}>)$`)
)

// disowns reports whether the prose before and after a value says that it is not the answer.
func disowns(before, after string, value jsonval.Value) bool {
	const reach = 400 // a refusal comes first, and what is said of a value stands next to it
	if !strings.ContainsFunc(before+after, isWordRune) {
		return false
	}
	if len(before) > 2*reach {
		before = before[:reach] + "\n" + before[len(before)-reach:]
	}
	before, after = ownWords(before), ownWords(after[:min(len(after), reach)])
	all, leadIn := before+"\n"+after, before[len(sentenceEnd().FindString(before)):]
	return disowning().MatchString(all) || showing().MatchString(leadIn) ||
		supposing().MatchString(leadIn) && unable().MatchString(all) || isBlankForm(value)
}

// ownWords returns prose in one spelling, less what it quotes.
func ownWords(prose string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.ToLower(quotation().ReplaceAllString(prose, "")), "’", "'"))
}

// isBlankForm reports a value that holds nothing but stand-ins such as "..." or "<name>", which tell in any language.
func isBlankForm(v jsonval.Value) bool {
	isFilled := func(v jsonval.Value) bool { return !isBlankForm(v) }
	if v.Kind() == jsonval.String {
		return placeholder().MatchString(v.Text()) && markerAt(v.Text()).size == 0
	}
	return len(v.Items())+len(v.Members()) > 0 && !slices.ContainsFunc(v.Items(), isFilled) &&
		!slices.ContainsFunc(v.Members(), func(m jsonval.Member) bool { return isFilled(m.Value) })
}
