package textmatch

import "strings"

// smallText is the size below which it is quicker to search again than to remember.
const smallText = 256

// question is a search whose answer is remembered.
type question struct {
	phrase  string
	isQuote bool
	from    int // how many characters of the source to pass over
}

// Mentions reports whether the text has those whole words, in any letter case.
func (t *Text) Mentions(phrase string) bool { return t.has(question{phrase: phrase}) }

// Quotes reports whether the text has that passage, from the start of a word to the end of one.
func (t *Text) Quotes(passage string) bool { return t.has(question{phrase: passage, isQuote: true}) }

func (t *Text) has(q question) bool {
	in, _ := t.search(q)
	return in != nil
}

// match is the part of a key that answers a question.
type match struct {
	found      bool
	at, length int
}

// search looks a second time without Markdown's emphasis, which a phrase may also be a search for.
// It returns the form of the text that has the match, or nil.
func (t *Text) search(q question) (*Text, match) {
	if m := t.answer(q, t.source); m.found {
		return t, m
	}
	if t.unmarked == nil {
		t.unmarked = t
		if source := withoutEmphasis(t.source, t.budget); len(source) < len(t.source) {
			t.unmarked = New(source, t.budget)
		}
	}
	if t.unmarked != t {
		if m := t.unmarked.answer(q, t.source); m.found {
			return t.unmarked, m
		}
	}
	return nil, match{}
}

// withoutEmphasis drops the marks around the words of **this** or _that_.
func withoutEmphasis(text string, budget Budget) string {
	const marks = "*_`"
	budget.Work(len(text) / searchedPerStep)
	var out strings.Builder
	done := 0
	for at := 0; ; {
		skipped := strings.IndexAny(text[at:], marks)
		if skipped < 0 {
			break
		}
		budget.Work(2)
		from := at + skipped
		at = len(text) - len(strings.TrimLeft(text[from:], marks))
		if left, right := last(text[:from]), first(text[at:]); isLetter(left) && !isWordCharacter(right) || isLetter(right) && !isWordCharacter(left) {
			out.WriteString(text[done:from])
			done = at
		}
	}
	if done == 0 {
		return text
	}
	budget.Build(len(text))
	return out.String() + text[done:]
}

// answer counts characters in source, which may have emphasis that t lacks.
func (t *Text) answer(q question, source string) match {
	if found, known := t.known[q]; known {
		return found
	}
	s := search{text: t, phrase: prepare(q.phrase, t.budget), isQuote: q.isQuote}
	if s.phrase.key == "" { // blank, or only dashes, whose very shape must then be what is sought
		if !s.phrase.gap(0).isDash() {
			return match{}
		}
		t.budget.Work(len(t.source) / searchedPerStep)
		return t.remember(q, match{found: strings.Contains(source[skip(source, q.from):], strings.TrimSpace(q.phrase))})
	}
	if !s.isQuote {
		s.code = describeCode(&s.phrase)
	}
	tried, differed, length := 0, 0, len(s.phrase.key)
	found, earliest := match{length: length}, t.keyAfter(source, q.from)
	found.found = t.indexed().find(s.phrase.key, func(at int) bool {
		tried, found.at = tried+1, at
		// In a text that repeats itself, what differed at one place differs at the next.
		if at < earliest || !s.agreesAt(at, differed) || !s.startsWell(at) || !s.endsWell(at+length) {
			return false
		}
		differed = s.agreement(at, length)
		return differed == length
	})
	if tried > smallText {
		t.remember(q, found)
	}
	return found
}

func (t *Text) remember(q question, found match) match {
	if t.known == nil {
		t.known = map[question]match{}
	}
	t.budget.Build(entryBytes)
	t.known[q] = found
	return found
}

func (t *Text) indexed() *Index {
	if t.index == nil {
		t.index = NewIndex(t.key, t.budget)
	}
	return t.index
}

// search judges the places at which a text and a phrase have the same key.
type search struct {
	text    *Text
	phrase  Text
	isQuote bool
	code    code
}

func (s *search) startsWell(at int) bool {
	t := s.text
	t.budget.Work(1)
	switch {
	case s.phrase.gap(0).isDash() && !t.gap(at).isDash() && last(t.key[:at]) != '-':
		return false
	case !s.isQuote && t.followsNumberLabel(at):
		return true
	case t.splitsWord(at, true):
		return false
	case s.isQuote:
		return !t.splitsCompound(at, true)
	}
	return !s.code.continuesBefore(t, at)
}

func (s *search) endsWell(at int) bool {
	t := s.text
	switch {
	case s.phrase.gap(len(s.phrase.key)).isDash() && !t.gap(at).isDash() && first(t.key[at:]) != '-':
		return false
	case t.splitsWord(at, false):
		return false
	case s.isQuote:
		return !t.splitsCompound(at, false)
	}
	return !s.code.continuesAfter(t, at)
}

// agreement returns how many of the phrase's first bytes are, at that place, in the same case and spacing.
func (s *search) agreement(at, length int) (agreed int) {
	for agreed < length && (s.phrase.traits[agreed] == s.text.traits[at+agreed] || s.agreesAt(at, agreed)) {
		agreed++
	}
	s.text.budget.Work(agreed / readPerStep)
	return agreed
}

func (s *search) agreesAt(at, offset int) bool {
	differs := s.phrase.traits[offset] ^ s.text.traits[at+offset]
	return (differs&caseBits == 0 || !s.isQuote) && (differs&gapBits == 0 || offset == 0 || s.gapsAgree(at+offset, offset))
}

// gapsAgree reports whether two different gaps, in the text and in the phrase, read the same.
func (s *search) gapsAgree(inText, inPhrase int) bool {
	s.text.budget.Work(1)
	closed, open, closedAt, openAt := s.text, &s.phrase, inText, inPhrase
	if closed.gap(closedAt) > open.gap(openAt) {
		closed, open, closedAt, openAt = open, closed, openAt, closedAt
	}
	narrow, broad := closed.gap(closedAt), open.gap(openAt)
	before, after := s.phrase.key[:inPhrase], s.phrase.key[inPhrase:]
	switch {
	case narrow != tight:
		isCompound := !s.isQuote && (broad == hyphen || broad == broken) // money-back
		return narrow.isDash() == broad.isDash() || isCompound
	case broad.isDash():
		return broad == broken || broad == loose
	case isInsideNumeral(before, after):
		return false
	case !sameWord(before, after), isUnspaced(first(after)):
		return true
	case broad == lineBreak && isHangul(first(after)): // Korean lines may end anywhere
		return true
	}
	return s.code.mayBeSpaced(open, openAt)
}
