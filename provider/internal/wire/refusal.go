package wire

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/provider"
)

// field is a part of a request that a call can do without, or spell another way.
type field int

const (
	nativeSchema field = iota
	anyFormat          // the field that holds a schema, or asks for JSON
	limit              // the output limit, under its usual name
	temperature
	topP
	effort
	cacheOptions
	streaming
	streamOptions
)

// choice is a field with the value that it was sent with. Among refusals, one
// with no value stands for all.
type choice struct {
	field field
	value string
	// Some models take sampling parameters only while they do not reason.
	reasoningOff bool
}

// refusals remembers, by model, the choices that a service has refused.
type refusals struct {
	mu      sync.RWMutex
	byModel map[string][]choice
}

// of returns a list that is never changed.
func (r *refusals) of(model string) []choice {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byModel[model]
}

func (r *refusals) learn(model string, refused []choice) {
	for _, one := range refused {
		r.mu.Lock()
		if known := r.byModel[model]; !slices.Contains(known, one) {
			r.byModel[model] = append(slices.Clip(known), one)
		}
		r.mu.Unlock()
	}
}

// wording is how services speak of a field, as patterns over [plainWords].
// Gateways pass on one service's errors to another's client, so it is the same for all.
type wording struct {
	name    *regexp.Regexp
	refusal *regexp.Regexp
	// unless marks a complaint about what the field holds, which doing without it would only hide.
	unless *regexp.Regexp
}

var wordings = sync.OnceValue(func() map[field]wording {
	const (
		unsupported = `(not|t|no longer) (\w+ )?(support|supported|accept|accepted|allow|allowed|available|enabled|implemented|permitted|recognized|recognised)|` +
			`unsupported|unavailable|unknown|unrecognized|unrecognised|unexpected|deprecated|extra forbidden|` +
			`only( \w+){0,4} (supported|allowed|available|supports)|(supported|available|enabled) only`
		notAChoice = unsupported + `|invalid( \w+)? value|literal error|not one of|(must|should) be`
		inSchema   = `invalid (json )?schema|(format|schema) schema|schema (contains|fields?|features?)|keywords?|properties|defs|ref|any of|` +
			`(exclusive )?(minimum|maximum)|(min|max|unique) (items|length)|multiple of|pattern|regex|enum values?|nesting|recursive|recursion`
	)
	words := func(pattern string) *regexp.Regexp {
		compiled := regexp.MustCompile(`\b(` + pattern + `)\b`)
		compiled.Longest()
		return compiled
	}
	refusal, badChoice, aboutSchema := words(unsupported), words(notAChoice), words(inSchema)
	return map[field]wording{
		nativeSchema:  {words(`(response format .*|response )?json schema|response format (.* )?type|structured outputs?|output (config|format|config format)`), badChoice, aboutSchema},
		anyFormat:     {words(`response format|json (object|mode)|response mime type`), badChoice, aboutSchema},
		limit:         {words(`max (completion )?tokens`), refusal, words(`(unsupported|invalid) value|value (for|of|[0-9]+)|range|too (large|high|big)|exceeds?|at most|greater|larger`)},
		temperature:   {words(`temperature`), refusal, nil},
		topP:          {words(`top p`), refusal, nil},
		effort:        {words(`(reasoning |output config )?effort|output config|thinking (level|config)|think|support thinking`), badChoice, nil},
		cacheOptions:  {words(`prompt cache (options|breakpoint)`), refusal, nil},
		streaming:     {words(`stream(ing|ed)?`), refusal, nil},
		streamOptions: {words(`stream options|include usage`), refusal, nil},
	}
})

// refused returns those of the offered choices that the complaint refuses by
// name. Of any other bad request it makes nothing.
func (c *complaint) refused(offers []choice, req *provider.Request) (refused []choice) {
	if c == nil || c.status != http.StatusBadRequest && c.status != http.StatusUnprocessableEntity || c.tooLong() || c.outOfQuota() || c.badKey() {
		return nil
	}
	remarks := c.remarks
	if len(remarks) == 0 {
		for _, sentence := range sentenceEnd().Split(c.message, maxRemarks) {
			remarks = append(remarks, remark{text: sentence})
		}
	}
	asked := sync.OnceValue(func() string { return plainWords(req.System + " " + JoinedText(req.Messages)) })
	for _, r := range remarks {
		if strings.ContainsAny(req.Model, "-:/") { // a name such as this may hold a field's
			r.text = strings.ReplaceAll(r.text, req.Model, "")
		}
		// A server may quote the request, whose text must not decide how every later one is sent.
		if one, claim := r.refuses(offers); claim != "" && !slices.Contains(refused, one) && (r.path != "" || !strings.Contains(asked(), claim)) {
			refused = append(refused, one)
		}
	}
	return refused
}

var sentenceEnd = lazy.Regexp(`[.;]\s|\n`)

// refuses reads a remark as being about the first field that it names. The
// claim is the words that name and refuse it, or "" if it is not refused.
func (r remark) refuses(offers []choice) (subject choice, claim string) {
	path := plainWords(r.path[:min(len(r.path), maxQuoteBytes)])
	words := path + " " + plainWords(r.text[:min(len(r.text), maxQuoteBytes)])
	var first []int
	for _, offer := range offers {
		at := wordings()[offer.field].name.FindStringIndex(words)
		if at != nil && (path == "" || at[0] < len(path)) && (first == nil || at[0] < first[0] || at[0] == first[0] && at[1] > first[1]) {
			subject, first = offer, at
		}
	}
	// Where a field is refused only in a stream, the stream gives way.
	if stream := (choice{field: streaming}); subject.field != streamOptions && slices.Contains(offers, stream) {
		if at := wordings()[streaming].name.FindStringIndex(words); at != nil {
			subject, first = stream, at
		}
	}
	w := wordings()[subject.field]
	refusal := w.refusal.FindStringIndex(words)
	if first == nil || refusal == nil || w.unless != nil && w.unless.MatchString(words) {
		return choice{}, ""
	}
	// Models differ in the efforts that they take, and seldom in the temperatures.
	if subject.field != effort && !strings.Contains(words, "value") {
		subject.value = ""
	}
	return subject, words[min(first[0], refusal[0]):max(first[1], refusal[1])]
}

// plainWords spells max_tokens, maxTokens and "Max tokens" alike.
func plainWords(text string) string {
	var spaced strings.Builder
	var last rune
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.Join(strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
}
