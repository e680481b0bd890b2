package diag

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that word is most likely a slip for, or "".
func Closest(word string, candidates []string) string {
	const longestName = 100 // the distance is quadratic in length
	if len(word) > longestName {
		return ""
	}
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	word = fold.Replace(strings.ToLower(word))
	// Two swapped letters are two edits, so words of four letters or more get two.
	best, bestDistance := "", max(min(len(word)/2, 2), len(word)/3)+1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(word, fold.Replace(strings.ToLower(candidate))); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Suggest returns help for an unknown word: the closest candidate if there
// is one, and otherwise the candidates, which plural names ("keys").
func Suggest(word, plural string, candidates []string) string {
	const mostListed = 30
	switch closest := Closest(word, candidates); {
	case closest != "":
		return fmt.Sprintf("did you mean `%s`?", closest)
	case len(candidates) == 0:
		return fmt.Sprintf("there are no %s here", plural)
	case len(candidates) > mostListed:
		return fmt.Sprintf("the %s here are %s and %d more", plural, strings.Join(candidates[:mostListed], ", "), len(candidates)-mostListed)
	default:
		return fmt.Sprintf("the %s here are %s", plural, strings.Join(candidates, ", "))
	}
}
