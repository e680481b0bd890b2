// Package personaldata finds email addresses, phone numbers, IBANs and card numbers in a text.
package personaldata

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/textmatch"
)

// Kind is a sort of personal data.
type Kind string

// The kinds.
const (
	Email Kind = "email"
	Phone Kind = "phone"
	IBAN  Kind = "iban"
	Card  Kind = "card"
)

// Kinds lists every Kind.
var Kinds = []Kind{Email, Phone, IBAN, Card}

// Datum is one piece of personal data.
type Datum struct {
	Kind Kind
	// Text is as written, once simplified by textmatch.Simplify.
	Text string
	at   int
}

// Find returns the personal data of a text in order. The locale, unless it is
// language.Und, says whose phone numbers may lack their country's code.
func Find(text string, locale language.Tag, budget textmatch.Budget) []Datum {
	f := finder{text: textmatch.Simplify(text, budget), budget: budget}
	if locale != language.Und {
		region, _ := locale.Region()
		f.region = region.String()
	}
	budget.Work(len(f.text) / 2)
	f.findEmails()
	emails := f.found
	for at := 0; at < len(f.text); at++ {
		if len(emails) > 0 && at >= emails[0].at {
			at, emails = max(at, emails[0].at+len(emails[0].Text))-1, emails[1:]
		} else if kind, end := f.numberAt(at); end > at {
			f.add(kind, at, end)
			at = end - 1
		}
	}
	slices.SortFunc(f.found, func(a, b Datum) int { return cmp.Compare(a.at, b.at) })
	return f.found
}

type finder struct {
	text   string
	region string
	budget textmatch.Budget
	found  []Datum
}

func (f *finder) add(kind Kind, from, to int) {
	f.budget.Build(64)
	f.found = append(f.found, Datum{kind, f.text[from:to], from})
}

// numberAt returns the end of the IBAN, card number or phone number that starts at that place, or 0.
func (f *finder) numberAt(at int) (Kind, int) {
	c := f.text[at]
	if isLetter(c) {
		return IBAN, textmatch.IBANEnd(f.text, at, f.budget)
	}
	if !isDigit(c) && c != '+' && c != '(' || c != '+' && at > 0 && isDigit(f.text[at-1]) {
		return "", 0
	}
	f.budget.Work(16)
	// A label may have lost its space, as in card4111…, but letters after other digits make a code.
	followsLetter := isDigit(c) && at > 0 && isLetter(f.text[at-1])
	if lead := strings.TrimRightFunc(f.before(at), unicode.IsLetter); followsLetter && lead != "" && isDigit(lead[len(lead)-1]) {
		return "", 0
	}
	if at > 1 && strings.IndexByte(".-/", f.text[at-1]) >= 0 && isDigit(f.text[at-2]) && !f.followsDatum(at) { // the rest of a number or a code
		return "", 0
	}
	if end := f.cardEnd(at); end > 0 {
		return Card, end
	}
	if followsLetter && !f.isLabelled(at) {
		return "", 0
	}
	return Phone, f.phoneEnd(at)
}

func (f *finder) followsDatum(at int) bool {
	n := len(f.found) - 1
	return n >= 0 && f.found[n].at+len(f.found[n].Text) == at-1
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// group is a run of digits of a number, which a separator or anything else ends.
type group struct {
	// soFar is its digits and those of the groups before it.
	soFar string
	size  int
	end   int
}

// groups returns the groups from that place on, up to that many digits in all.
func (f *finder) groups(at int, separators string, most int) (groups []group) {
	const widestGap = 3
	var characters []byte
	for {
		from := at
		for at < len(f.text) && isDigit(f.text[at]) && len(characters) <= most {
			characters, at = append(characters, f.text[at]), at+1
		}
		if at == from || len(characters) > most {
			return groups
		}
		f.budget.Work(4)
		groups = append(groups, group{string(characters), at - from, at})
		for range widestGap {
			if r, size := utf8.DecodeRuneInString(f.text[at:]); strings.ContainsRune(separators, r) {
				at += size
			}
		}
	}
}

var (
	domain = sync.OnceValue(func() *regexp.Regexp {
		const letter = `\p{Latin}\p{Cyrillic}\p{Greek}`
		return regexp.MustCompile(`^(?:[` + letter + `\d](?:[` + letter + `\d-]|[-\x{ad}]\r?\n *)*\.)+(xn--[a-z\d-]+|[` + letter + `]{2,})`)
	})
	// fileTypes end the name of a picture such as logo@2x.png.
	fileTypes = []string{"png", "jpg", "jpeg", "gif", "svg", "webp"}
)

func (f *finder) findEmails() {
	const longestName, longestDomain = 64, 255
	inName := func(r rune) bool {
		return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Digit) || strings.ContainsRune("._%+-'", r)
	}
	for done := 0; ; {
		sign := strings.IndexByte(f.text[done:], '@')
		if sign < 0 {
			return
		}
		sign += done
		f.budget.Work(128)
		before := f.text[max(done, sign-longestName):sign]
		unescaped := strings.TrimSuffix(before, `\`) // as Markdown writes ann\@example.com
		name := strings.TrimLeft(before[len(strings.TrimRightFunc(unescaped, inName)):], ".'-")
		done = sign + 1
		match := domain().FindStringSubmatch(f.text[done:min(len(f.text), done+longestDomain)])
		if name != "" && name != `\` && match != nil && !slices.Contains(fileTypes, match[1]) {
			done += len(match[0])
			f.add(Email, sign-len(name), done)
		}
	}
}
