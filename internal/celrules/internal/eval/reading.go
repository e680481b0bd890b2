package eval

import (
	"github.com/google/cel-go/common/types"
	"golang.org/x/text/language"
)

// reading is what a State knows and learns of the texts that it searches.
type reading struct {
	locale    language.Tag
	haystacks map[haystackKey]*haystack
	values    map[valuesKey]map[string]bool
	hint      string
	warnings  []string
}

// SetLocale says how the texts write numbers and dates.
func (s *State) SetLocale(locale language.Tag) { s.reading.locale = locale }

// TakeHint returns a sentence on why a search failed since it was last called, or "".
// The sentence may quote the text and what was sought.
func (s *State) TakeHint() (hint string) {
	hint, s.reading.hint = s.reading.hint, ""
	return hint
}

// Warnings tells of the values that were found in text which can be read another way too.
func (s *State) Warnings() []string { return s.reading.warnings }

func (l library) addSearches() {
	search := func(name string, how matching) {
		l.add(name, "input.email."+name+`("order")`, givesBool, func(s *State, a []Value) Value {
			return types.Bool(s.search(str(a[0]), str(a[1]), how))
		}, Text, Text)
	}
	search("contains", exactly)
	search("quotes", anySpacing)
	l.add("mentions", `input.email.mentions("order")`, givesBool, mentions, Text, Text|Number|Date)
}
