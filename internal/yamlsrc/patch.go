package yamlsrc

import (
	"maps"
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/intentd/intentd/internal/diag"
)

// maxRereadBytes bounds the parsing that is spent on getting past slips.
const maxRereadBytes = 2 << 20

// patch is a correction that only the parser sees: ASCII characters to drop
// and to add within one line. Offsets everywhere else stay those of the file.
type patch struct {
	drop int
	add  string
}

// patches are keyed by offset.
type patches map[int]patch

func (p patches) apply(text string) string {
	if len(p) == 0 {
		return text
	}
	var patched strings.Builder
	from := 0
	for _, at := range slices.Sorted(maps.Keys(p)) {
		patched.WriteString(text[from:max(from, at)])
		patched.WriteString(p[at].add)
		from = max(from, at+p[at].drop)
	}
	return patched.String() + text[from:]
}

// growth returns how many columns the patch at that offset adds to its line.
func (p patches) growth(at int) int { return len(p[at].add) - p[at].drop }

func (m *mender) read(p patches) ([]*yaml.Node, *failure) {
	m.bytesRead += len(m.text)
	return readWithQuestionMarks(p.apply(m.text), newCursor(m.text, p))
}

// guess adopts the correction that takes the parser the most lines further, if any takes it
// past that offset. Among equals, the first that leaves the fewest keys without a value wins.
func (m *mender) guess(past int, guesses ...patches) {
	var best patches
	furthest, fewest := 0, 0
	for _, guess := range guesses {
		if m.bytesRead > maxRereadBytes {
			break
		}
		all := maps.Clone(m.patches)
		maps.Copy(all, guess)
		documents, failure := m.read(all)
		reached, blanks := math.MaxInt, countBlanks(documents)
		if failure != nil && failure.at <= max(past, m.stuckAt) {
			continue
		} else if failure != nil {
			reached = diag.LineEnd(m.text, failure.at)
		}
		if reached > furthest || reached == furthest && blanks < fewest {
			best, furthest, fewest = all, reached, blanks
		}
	}
	if best != nil {
		m.patches, m.mended = best, true
	}
}

func countBlanks(nodes []*yaml.Node) (count int) {
	for _, n := range nodes {
		if n.Tag == "!!null" && n.Value == "" {
			count++
		}
		count += countBlanks(n.Content)
	}
	return count
}

func insert(at int, text string) patches { return patches{at: {add: text}} }
