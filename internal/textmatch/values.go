package textmatch

import "strings"

// Finding says whether a text shows a number or a day.
type Finding struct {
	Found bool
	// Ambiguity is set if it was found only in text that can be read another way too.
	Ambiguity *Ambiguity
}

// Ambiguity is text with two readings.
type Ambiguity struct {
	Written  string
	Readings [2]string
	// LocaleSettles reports whether knowing the text's locale would leave one reading.
	LocaleSettles bool
	// IsPart reports that the second reading is only the figure of the first, less its sign or scale. Written is then empty.
	IsPart bool
}

// doubt ranks the ways in which a text can show one value.
func (a *Ambiguity) doubt() int {
	if a == nil {
		return 0
	}
	return pick(a.IsPart, 2, 1)
}

// shown holds the values of a text. One that is certain maps to nil.
type shown[K comparable] struct {
	values map[K]*Ambiguity
	budget Budget
}

func newShown[K comparable](budget Budget) shown[K] {
	return shown[K]{map[K]*Ambiguity{}, budget}
}

func (s shown[K]) add(value K, ambiguity *Ambiguity) {
	s.budget.Work(2)
	earlier, known := s.values[value]
	if !known {
		s.budget.Build(entryBytes)
	}
	if !known && ambiguity != nil {
		s.budget.Build(2 * entryBytes)
	}
	if !known || ambiguity.doubt() < earlier.doubt() {
		s.values[value] = ambiguity
	}
}

func (s shown[K]) find(value K) Finding {
	ambiguity, found := s.values[value]
	return Finding{found, ambiguity}
}

// nextDigit returns the place of the first digit from at on, or the end of text.
func nextDigit(text string, at int) int {
	for at < len(text) && !isDigit(rune(text[at])) {
		at++
	}
	return at
}

func digitsEnd(text string, at int) int {
	for at < len(text) && isDigit(rune(text[at])) {
		at++
	}
	return at
}

// isBlank is true of the white space within a line.
func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == noBreakSpace }

func skipBlanks(text string) string { return text[len(leading(text, isBlank)):] }
func trimBlanks(text string) string { return text[:len(text)-len(trailing(text, isBlank))] }
func endsLine(text string) bool     { return text == "" || startsLine(text) }

// nextWord and previousWord return the word at one end of text, beyond any blanks.
func nextWord(text string) string     { return leading(skipBlanks(text), isLetter) }
func previousWord(text string) string { return trailing(trimBlanks(text), isLetter) }

var referenceWords = setOf(`section sections sec clause clauses article articles art paragraph para chapter schedule annex appendix exhibit
	item rule table figure fig page step version ver v release room ziffer ziff abschnitt absatz abs artikel punkt kapitel anlage klausel nr no
	nummer pos position rn rz tz punto point chapitre paragraphe annexe sección cláusula artículo apartado articolo sezione comma artigo seção пункт статья`)

// isReference reports whether a number after that text names a part of a document, as in Section 12 or § 3.10.
func isReference(before string) bool {
	before = strings.TrimSuffix(trimBlanks(before), ".")
	return last(before) == '§' || referenceWords.has(trailing(before, isLetter))
}
