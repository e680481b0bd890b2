package textmatch

import (
	"strings"

	"golang.org/x/text/language"
)

// IBANEnd returns the end of the IBAN that starts at that place of a simplified text, or 0.
func IBANEnd(text string, at int, budget Budget) int {
	const shortest, longest = 15, 34
	rest := text[at:]
	if len(rest) < shortest || !isASCIILetter(rest[0]) || !isASCIILetter(rest[1]) || digitsEnd(strings.TrimPrefix(rest[2:], " ")[:2], 0) < 2 {
		return 0
	}
	budget.Work(16)
	if region, err := language.ParseRegion(rest[:2]); err != nil || !region.IsCountry() {
		return 0
	}
	for iban := ""; ; {
		budget.Work(4)
		group := leading(rest, func(r rune) bool { return isDigit(r) || r <= 'z' && isASCIILetter(byte(r)) })
		if iban, rest = iban+group, rest[len(group):]; group == "" || len(iban) > longest {
			return 0
		}
		if len(iban) >= shortest && hasIBANChecksum(iban) {
			return len(text) - len(rest)
		}
		if len(iban) > len("DE") && len(group) != usualGroup && !strings.ContainsFunc(group, isDigit) { // prose has begun
			return 0
		}
		for range len("\r\n") {
			if r := first(rest); strings.ContainsRune(" \u00a0-\r\n", r) {
				rest = rest[len(string(r)):]
			}
		}
	}
}

// hasIBANChecksum is the check of ISO 13616.
func hasIBANChecksum(iban string) bool {
	remainder := 0
	for _, c := range []byte(iban[4:] + iban[:4]) {
		if isDigit(rune(c)) {
			remainder = (10*remainder + int(c-'0')) % 97
		} else {
			remainder = (100*remainder + 10 + int(c|0x20-'a')) % 97
		}
	}
	return remainder == 1
}
