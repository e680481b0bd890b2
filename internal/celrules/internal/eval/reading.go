package eval

import (
	"fmt"
	"slices"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/textmatch"
)

const (
	// Text shorter than this is not worth remembering.
	smallText    = 256
	mostWarnings = 5
	// mostUnquoted is how many failed searches of one rule compete to explain its finding.
	mostUnquoted = 16
)

// reading is what a State knows and learns of the texts that it searches.
type reading struct {
	locale    language.Tag
	documents map[identity]*document
	unquoted  []unquoted
	warnings  []string
}

// unquoted is a search by `quotes` that failed.
type unquoted struct {
	text    *textmatch.Text
	passage string
}

// document is the forms of one text that searches have needed so far.
type document struct {
	exact    *textmatch.Index
	words    *textmatch.Text
	numbers  *textmatch.Numbers
	amounts  *textmatch.Numbers
	days     *textmatch.Days
	personal *list
}

func (s *State) document(text string) *document {
	if len(text) < smallText {
		return &document{}
	}
	known, id := &s.reading, identifyText(text)
	if known.documents == nil {
		known.documents = map[identity]*document{}
	}
	if known.documents[id] == nil {
		s.build(4 * bytesPerItem)
		known.documents[id] = &document{}
	}
	return known.documents[id]
}

// keeping charges a State for what is made of a text that it remembers.
type keeping struct{ state *State }

func (b keeping) Work(steps int)  { b.state.work(steps) }
func (b keeping) Build(bytes int) { b.state.build(bytes) }

// passing is keeping for what is dropped after the call, and so takes time but no room.
type passing struct{ state *State }

func (b passing) Work(steps int)  { b.state.work(steps) }
func (b passing) Build(bytes int) { b.state.work(1 + bytes/bytesPerStep) }

func (s *State) budgetFor(text string) textmatch.Budget {
	if len(text) < smallText {
		return passing{s}
	}
	return keeping{s}
}

// SetLocale says how the texts write numbers and dates.
func (s *State) SetLocale(locale language.Tag) { s.reading.locale = locale }

// TakeHint returns a sentence on why a search failed since it was last called, or "".
// The sentence may quote the text and what was sought.
func (s *State) TakeHint() (hint string) {
	failed := s.reading.unquoted
	if s.reading.unquoted = failed[:0]; len(failed) == 0 || s.spent != nil {
		return ""
	}
	defer s.catch(new(error))
	longest := -1
	for _, search := range failed {
		if sentence, agreed := search.text.Difference(search.passage); agreed > longest {
			hint, longest = sentence, agreed
		}
	}
	return hint
}

// Warnings tells of the values that were found in text which can be read another way too.
func (s *State) Warnings() []string { return s.reading.warnings }

// accept returns whether a value was found, and warns if the text may mean another.
func (s *State) accept(finding textmatch.Finding) bool {
	a := finding.Ambiguity
	if a == nil || len(s.reading.warnings) == mostWarnings {
		return finding.Found
	}
	warning := fmt.Sprintf("%q in the text can be read as %s or as %s, and `mentions` accepts both.", a.Written, a.Readings[0], a.Readings[1])
	if a.IsPart {
		warning = fmt.Sprintf("The text has %s and not %s, but `mentions` accepts both. To check a number's sign and scale too, write `mentionsAmount`.", a.Readings[0], a.Readings[1])
	}
	if a.LocaleSettles {
		warning += " To settle it, say in the intent file how its texts are written, as in `locale: en-US` or `locale: de-DE`."
	}
	if !slices.Contains(s.reading.warnings, warning) {
		s.reading.warnings = append(s.reading.warnings, warning)
	}
	return true
}
