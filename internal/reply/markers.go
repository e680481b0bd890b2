package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// marker is a tag or special token that sets reasoning apart from the answer.
//
// Each family of models has its own, so they are known by shape: brackets
// around a word for thinking, with perhaps a namespace and a word or slash for
// start or end. That covers <think>, [/THINK], ◁think▷, <seed:think>,
// <|begin_of_thought|>, <|END_THINKING|> and [BEGIN FINAL RESPONSE].
type marker struct {
	role  role
	word  string // what an opening and its closing share, such as "think"
	style style
	size  int // 0 if there is no marker
}

type role uint8

const (
	opensReasoning role = iota + 1
	closesReasoning
	opensAnswer
	closesAnswer
)

// style says how likely it is that people would write a marker for another purpose.
type style uint8

const (
	token   style = iota // a model's own: <think>, <|reasoning|>, [REASONING]
	element              // one that a prompt may have asked for: <reasoning>, <answer>
	heading              // one that may be a mere label: [Reasoning], [Answer]
)

// endsReasoning reports whether all before m is reasoning even with no opening
// marker, which some chat templates write themselves.
func (m marker) endsReasoning() bool {
	return m.role == closesReasoning || m.role == opensAnswer && m.style == token
}

// maybeContent reports a marker that prompts also use for part of a text answer.
func (m marker) maybeContent() bool { return m.style != token && m.isOrdinaryWord() }

func (m marker) isOrdinaryWord() bool { return m.word == "analysis" || m.word == "reflection" }

type wordKind uint8

const (
	forThinking wordKind = iota + 1
	forAnswer
	forStart
	forEnd
	filler
)

var markerWords = func() map[string]wordKind {
	kinds := map[string]wordKind{}
	for kind, words := range map[wordKind]string{
		forThinking: "think thinking thought thoughts reasoning scratchpad scratch monologue inner cot working deliberation analysis reflection 思考",
		forAnswer:   "answer response solution final",
		forStart:    "begin start open prefix",
		forEnd:      "end stop close suffix",
		filler:      "of out my the internal hidden private chain process pad step steps block content trace",
	} {
		for word := range strings.FieldsSeq(words) {
			kinds[word] = kind
		}
	}
	return kinds
}()

// spell splits a name into markerWords, which may be run together. It returns nil if the name has any other.
func spell(name string) []string {
	const longestWord, separators = 12, "_- \n▁"
	name = strings.TrimLeft(name, separators)
	for size := min(len(name), longestWord); size > 0; size-- {
		if markerWords[name[:size]] == 0 {
			continue
		}
		if strings.TrimLeft(name[size:], separators) == "" {
			return []string{name[:size]}
		}
		if rest := spell(name[size:]); rest != nil {
			return append([]string{name[:size]}, rest...)
		}
	}
	return nil
}

// shapeless are the markers whose spelling does not tell what they are.
var shapeless = map[string]marker{
	"<|channel>": {role: opensReasoning, word: "channel"}, "<channel|>": {role: closesReasoning, word: "channel"}, // Gemma
	"<unused94>": {role: opensReasoning, word: "unused"}, "<unused95>": {role: closesReasoning, word: "unused"}, // MedGemma
	"<|content|>": {role: opensAnswer}, // Solar
}

const (
	openers       = "<[{◁⟨〈《【＜«"
	closers       = ">]}▷⟩〉》】＞»"
	longestMarker = 100
)

// mayStartMarker is true for the first bytes of the openers and of a code fence.
var mayStartMarker = func() (table [256]bool) {
	for _, r := range openers + "`" {
		table[string(r)[0]] = true
	}
	return table
}()

// nextMarkerStart returns the first offset from at where a marker may start, or the length of text.
func nextMarkerStart(text string, at int) int {
	for at < len(text) && !mayStartMarker[text[at]] {
		at++
	}
	return at
}

// markerAt returns the marker that text starts with, if any.
func markerAt(text string) marker {
	if len(text) < 2 || !mayStartMarker[text[0]] || text[1] == '"' {
		return marker{}
	}
	text = text[:min(len(text), longestMarker)]
	if size := fenceSize(text); size > 0 {
		if label := strings.TrimLeft(text[:size], "`"); label == "think" || label == "thinking" || label == "thought" || label == "reasoning" {
			return marker{role: opensReasoning, word: fenced, size: size}
		}
		return marker{}
	}
	inside, size := bracketed(text)
	if size == 0 {
		return marker{}
	}
	m, known := shapeless[text[:size]]
	switch {
	case text[:size] == "<|channel|>":
		return harmonyHeader(text)
	case !known:
		m = markerNamed(inside, text[0])
	}
	if m.role == 0 || text[0] == '[' && !isShouted(inside) && strings.HasPrefix(text[size:], "(") { // a link
		return marker{}
	}
	m.size = size
	return m
}

// bracketed returns what is inside the single or double brackets that text starts with, and the size with them.
func bracketed(text string) (inside string, size int) {
	opener, width := utf8.DecodeRuneInString(text)
	at := strings.IndexRune(openers, opener)
	if at < 0 {
		return "", 0
	}
	opening, closing := text[:width], closers[at:at+width]
	if strings.HasPrefix(text[width:], opening) {
		opening, closing = text[:2*width], closing+closing
	}
	inside, _, found := strings.Cut(text[len(opening):], closing)
	if !found {
		return "", 0
	}
	return inside, len(opening) + len(inside) + len(closing)
}

// markerNamed reads what stands between a marker's brackets.
func markerNamed(inside string, bracket byte) (m marker) {
	if before, _, hasAttribute := strings.Cut(inside, "="); hasAttribute && !strings.HasSuffix(inside, "/") {
		inside, _, _ = strings.Cut(before, " ")
	}
	bare := strings.Trim(inside, "|｜ ")
	name := strings.TrimLeft(bare, `/\|｜ `)
	if namespace, local, found := strings.Cut(name, ":"); found && local != "" && strings.TrimFunc(namespace, isWordRune) == "" {
		name = local
	}
	name, _, _ = strings.Cut(name, "_never_used") // Doubao ends the name with that and a hash
	var seen [filler + 1]bool
	for _, word := range spell(strings.ToLower(name)) {
		kind := markerWords[word]
		if seen[kind] = true; kind == forThinking {
			m.word = word
		}
	}
	ends, delimits := seen[forEnd] || strings.IndexAny(bare, `/\`) == 0, seen[forStart] || seen[forEnd]
	switch {
	case (m.word == "inner" || m.word == "working") && !delimits:
		return marker{}
	case seen[forThinking] && ends:
		m.role = closesReasoning
	case seen[forThinking]:
		m.role = opensReasoning
	case seen[forAnswer] && ends:
		m.role = closesAnswer
	case seen[forAnswer]:
		m.role = opensAnswer
	}
	switch {
	case strings.ContainsAny(inside, "|｜"), m.word == "think", m.word == "thinking" && bracket == '<':
	case bracket == '<':
		m.style = element
	case !isShouted(name), m.isOrdinaryWord(), !seen[forThinking] && !delimits:
		m.style = heading
	}
	if m.style == heading && seen[forEnd] && m.isOrdinaryWord() { // [End of analysis]
		return marker{}
	}
	return m
}

func isShouted(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) && !unicode.IsUpper(r) })
}

// harmonyHeader reads <|channel|>NAME<|message|>. Only the channel "final" is meant for people.
func harmonyHeader(text string) marker {
	const start, end = "<|channel|>", "<|message|>"
	m := marker{role: opensReasoning, word: harmony, size: len(start)}
	if at := strings.Index(text, end); at >= 0 {
		m.size = at + len(end)
		if strings.HasPrefix(strings.TrimLeft(text[len(start):], " "), "final") {
			m.role = opensAnswer
		}
	}
	return m
}

// The words of the blocks that have no closing marker of their own.
const (
	fenced  = "```"
	harmony = "<|channel|>"
)

// markupSize returns the size of the tag of any name that text starts with,
// such as </answer> or <|end_of_turn|>, or 0.
func markupSize(text string) int {
	if len(text) < 3 || text[0] != '<' || !isLetter(text[1]) && text[1] != '/' && text[1] != '|' {
		return 0
	}
	end := 1 + strings.IndexAny(text[1:min(len(text), longestMarker)], "<>{}[]\n")
	if text[end] != '>' {
		return 0
	}
	return end + 1
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
