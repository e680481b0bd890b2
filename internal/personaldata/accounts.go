package personaldata

import (
	"slices"

	"github.com/intentd/intentd/internal/lazy"
)

// cardNumber has the first digits and the lengths that card networks issue. It
// leaves out Visa's 13 digits of long ago, which are now the bar codes of goods.
var cardNumber = lazy.Regexp(`^(?:4\d{15}(?:\d{3})?|(?:5[0-8]|2[2-7]|8[126])\d{14}|9792\d{12}|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?|(?:35\d|6\d\d)\d{13,16})$`)

// cardEnd returns the end of the card number that starts at that place, or 0.
func (f *finder) cardEnd(at int) int {
	const shortest, longest = 14, 19
	groups := f.groups(at, " \u00a0-.\r\n", longest)
	for i, g := range groups {
		if len(g.soFar) >= shortest && hasLuhnChecksum(g.soFar) && cardNumber().MatchString(g.soFar) &&
			!slices.ContainsFunc(groups[:i], func(g group) bool { return g.size < 4 }) { // such groups are a row of figures
			return g.end
		}
	}
	return 0
}

func hasLuhnChecksum(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}
