package personaldata

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/lazy"
)

const (
	shortestPhone = 7
	// longestPhone has room for 00, a country's code and a (0).
	longestPhone = 18
)

var (
	// phoneLabel ends a text that announces a phone number.
	phoneLabel = lazy.Regexp(`(?i)(?:\b(?:t[eé]l\pL*|phone|mob|mobil\pL*|m[oó]vil|cell\pL*|handy|fax|whatsapp|wa\.me|call|ring|text|dial|reach|rufnummer)|тел\pL*|電話|携帯|电话|전화)` +
		`(?:(?: \pL+){1,2} (?:on|at))?(?:\.? (?:me|us|him|her|them|on|at|is|ist|lautet|number|no|nr))*(?:番号|号码|번호)?[.:/=\s]*$`)
	// otherLabel ends a text that announces another number, or is its first groups.
	otherLabel = lazy.Regexp(`(?i)(?:(?:\b(?:order|invoice|ref|reference|tracking|isbn|sku|ean|serial|id|bestellung|rechnung|auftrag|commande|facture|` +
		`(?:customer|account|tax|policy|member|bestell|rechnung|auftrag|kunden|steuer|konto|vertrag|artikel|sendung|mitglied)s?[ -]?(?:number|no|nummer|nr))` +
		`(?:\.? (?:number|no|nr|is|ist|lautet))*|zip|[#$€£〒])[.: ]*|\pL-|\w{3}\d \d{4} )$`)
	// notAPhone is a date, an amount or an IP address.
	notAPhone = lazy.Regexp(`^(?:(?:\d\d?[./-] ?\d\d?[./-] ?(?:19|20)\d\d|(?:19|20)\d\d[./-]\d\d?[./-]\d\d?|\d\d/\d\d/\d\d|\d+\.\d\d?)(?:[ -].*)?|` +
		`\d\d[.-]\d\d[.-]\d\d(?: .*)?|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d|[1-9]\d{0,2}(?:\.\d{1,3}){3}|[1-9]\d{0,2}(?:\.\d{3})+|(?:0|[1-9]\d*)\.\d+)$`)
	northAmerican = lazy.Regexp(`^(?:1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}$`)
	zipCode       = lazy.Regexp(`^\d{5}-\d{4}$`)
	// commonRegions are those whose numbers are known without a locale, if they are written as phone numbers are.
	commonRegions = strings.Fields("US GB DE FR ES IT NL BE AT CH SE PL PT JP CN KR IN AU BR MX RU TR")
)

// phoneEnd returns the end of the longest phone number that starts at that place, or 0.
func (f *finder) phoneEnd(at int) int {
	lead := f.text[at:min(len(f.text), at+len("(+ "))]
	lead = lead[:len(lead)-len(strings.TrimLeft(lead, "(+ "))]
	if lead == "( " {
		return 0
	}
	const separators = " \u00a0-./()"
	hasPlus := strings.Contains(lead, "+")
	onLine := f.groups(at+len(lead), separators, longestPhone)
	if end := f.longestPhoneIn(onLine, at, hasPlus); end > 0 || len(onLine) == 0 {
		return end
	}
	// Only what is announced as a phone number goes on in the next line, or any column of figures would.
	if after := strings.TrimLeft(f.text[onLine[len(onLine)-1].end:], " -\r"); !strings.HasPrefix(after, "\n") || !hasPlus && !f.isLabelled(at) {
		return 0
	}
	return f.longestPhoneIn(f.groups(at+len(lead), separators+"\r\n", longestPhone), at, hasPlus)
}

func (f *finder) longestPhoneIn(groups []group, at int, hasPlus bool) int {
	if len(groups) == 0 || len(groups[len(groups)-1].soFar) < shortestPhone {
		return 0
	}
	isLabelled := f.isLabelled(at)
	for _, g := range slices.Backward(groups) {
		if len(g.soFar) < shortestPhone {
			break
		}
		written, after := f.text[at:g.end], f.text[g.end:]
		goesOn := len(after) > 1 && (strings.IndexByte(".,-:", after[0]) >= 0 && isDigit(after[1]) && (after[0] != ',' || len(after) < 4 || !isDigit(after[3])) ||
			isLetter(after[0]) && after[0] != 'x')
		if goesOn || strings.Count(written, "(") != strings.Count(written, ")") {
			continue
		}
		if hasPlus && f.isInternational(g.soFar) || !hasPlus && f.isPhone(at, written, g.soFar, isLabelled) {
			return g.end
		}
	}
	return 0
}

// isLabelled reports whether the text before that place announces a phone number.
func (f *finder) isLabelled(at int) bool {
	before := f.before(at)
	if r, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, ".:/= \r\n")); !unicode.IsLetter(r) {
		return false
	}
	f.budget.Work(256)
	return phoneLabel().MatchString(before)
}

func (f *finder) before(at int) string {
	const longestLabel = 32
	return f.text[max(0, at-longestLabel):at]
}

// isPhone judges a number that has no +, and so needs a label, the locale or the look of a phone number.
func (f *finder) isPhone(at int, written, digits string, isLabelled bool) bool {
	isIn := func(needsTrunk bool) func(string) bool {
		return func(region string) bool { return f.isNational(plans().byRegion[region], digits, needsTrunk) }
	}
	const shortestUnlabelled = 9
	isGrouped := len(written) > len(digits)
	var isValid bool
	switch rest, isAbroad := strings.CutPrefix(digits, "00"); {
	case isAbroad:
		isValid = (isLabelled || isGrouped) && f.isInternational(rest)
	case isLabelled:
		isValid = isIn(false)(f.region) || slices.ContainsFunc(commonRegions, isIn(false)) || f.isInternational(digits)
	default:
		isValid = isIn(true)(f.region) || northAmerican().MatchString(written) && isIn(false)("US") ||
			isGrouped && digits[0] == '0' && len(digits) >= shortestUnlabelled && !zipCode().MatchString(written) && slices.ContainsFunc(commonRegions, isIn(true))
	}
	if f.budget.Work(8); !isValid {
		return false
	}
	f.budget.Work(256)
	return !notAPhone().MatchString(written) && (isLabelled || !otherLabel().MatchString(f.before(at)))
}

func (f *finder) isInternational(digits string) bool {
	const longestCode = 3
	for n := 1; n <= longestCode; n++ {
		if f.isNational(plans().byCode[digits[:n]], digits[n:], false) {
			return true
		}
	}
	return false
}

// isNational reports whether one of the plans has that number. Where a trunk
// is always written, needsTrunk demands it, since nearly any other digits would pass.
func (f *finder) isNational(plans []plan, digits string, needsTrunk bool) bool {
	return slices.ContainsFunc(plans, func(p plan) bool {
		f.budget.Work(8)
		rest, hasTrunk := strings.CutPrefix(digits, p.trunk)
		return hasTrunk && p.numbers().MatchString(rest) || (!needsTrunk || !p.writesTrunk) && p.numbers().MatchString(digits)
	})
}
