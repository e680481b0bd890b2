package textmatch

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// pieces are what random texts are made of: several scripts, and all that a search reads in a special way.
var pieces = strings.Split("the|Fee|STRAßE|café|cafe\u0301|ﬁnal|İstanbul|ΟΔΌΣ|договор|契約を結ぶ。|ｶﾞｲﾄﾞ|１２|한국어|\u1112\u1161\u11ab|مـرحبا|नमस्ते।|สวัสดี|👩\u200d💻|"+
	"-5|10-20|1½|5 m²|note²|**bold**|_it_|un-\nlimited|soft\u00ad\nly|scan¬\nned|3ー4|“so”|—|e\u200d\u0301|.|,| | | | | | |\u00a0|\n|\r\n|\n\n|\f", "|")

func randomText(r *rand.Rand, count int) string {
	var text strings.Builder
	for range count {
		text.WriteString(pieces[r.IntN(len(pieces))] + " "[:r.IntN(2)])
	}
	return text.String()
}

func wantRebuilt(t *testing.T, text string, size, overlap int) {
	t.Helper()
	var rebuilt []rune
	for start, chunk := range Chunks(text, size, overlap) {
		characters, shared := []rune(chunk), len(rebuilt)-start
		if !utf8.ValidString(chunk) || len(characters) > size || shared >= len(characters) || start > 0 && shared < overlap || overlap == 0 && shared != 0 {
			t.Fatalf("chunks(%d, %d) of %q: %q at %d, after %d characters", size, overlap, text, chunk, start, len(rebuilt))
		}
		rebuilt = append(rebuilt[:start], characters...)
	}
	if string(rebuilt) != text {
		t.Fatalf("chunks(%d, %d) of %q rebuild %q", size, overlap, text, string(rebuilt))
	}
}

func TestChunksRebuildTheText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		size := 1 + r.IntN(150)
		wantRebuilt(t, randomText(r, r.IntN(200)), size, r.IntN(2)*r.IntN(size/2+1))
	}
}

func FuzzChunksAndLocate(f *testing.F) {
	f.Add(strings.Join(pieces, " "), "strasse café", uint8(20), uint8(5))
	f.Add("a — b\f**c** d", "c d", uint8(1), uint8(0))
	f.Fuzz(func(t *testing.T, source, passage string, size, overlap uint8) {
		source, passage = strings.ToValidUTF8(source, ""), strings.ToValidUTF8(passage, "")
		wantRebuilt(t, source, int(size)+1, int(min(overlap, size/2)))
		text := New(source, Unlimited{})
		text.LocateFrom(passage, int(size))
		at, found := text.Locate(passage)
		if found != text.Quotes(passage) || found && (at.Start >= at.End || at.End > utf8.RuneCountInString(source)) {
			t.Fatalf("%q in %q: located: %v, at %+v", passage, source, found, at)
		}
	})
}

func TestChunksEndAtTheBestSeam(t *testing.T) {
	for _, want := range [][]string{
		{"One two three.\n\n", "Go.\nOn and on."},
		{"One two three\r\n", "Go. On and on."},
		{"One two three. ", "Go on and on."},
		{"One two three four ", "five six."},
		{"あいうえおかきくけこさしす。", "たちつてとなにぬねの"},
		{"aaaaaaaaaaaaaaaaaaa", "e\u0301b"},
	} {
		var got []string
		for _, chunk := range Chunks(strings.Join(want, ""), 20, 0) {
			got = append(got, chunk)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLocatePointsAtWhatQuotesFinds(t *testing.T) {
	// Whether these count depends on their neighbours, which a passage lacks.
	bare := func(text string) string {
		return strings.NewReplacer("-", "", "*", "", "_", "", "²", "", "2", "", "¬", "", "ー", "").Replace(prepare(text, Unlimited{}).key)
	}
	r, located := rand.New(rand.NewPCG(3, 4)), 0
	for range 300 {
		source := []rune(randomText(r, 1+r.IntN(300)))
		text := New(string(source), Unlimited{})
		for range 30 {
			from := r.IntN(len(source))
			passage := string(source[from:min(len(source), from+1+r.IntN(40))])
			if r.IntN(2) == 0 {
				passage = strings.Join(strings.Fields(strings.ReplaceAll(passage, "*", "")), " ")
			}
			at, found := text.Locate(passage)
			if found != text.Quotes(passage) {
				t.Fatalf("%q in %q: located: %v", passage, string(source), found)
			}
			if !found {
				continue
			}
			located++
			if again, _ := text.LocateFrom(passage, at.Start); again != at {
				t.Fatalf("%q in %q: %+v, but from there %+v", passage, string(source), at, again)
			}
			if next, found := text.LocateFrom(passage, at.End); found && next.Start < at.End {
				t.Fatalf("%q in %q: after %+v comes %+v", passage, string(source), at, next)
			}
			got := string(source[at.Start:at.End])
			if bare(got) != bare(passage) || got == "" || at.Page != 1+strings.Count(string(source[:at.Start]), "\f") {
				t.Fatalf("%q in %q: %+v is %q", passage, string(source), at, got)
			}
		}
	}
	if located < 1000 {
		t.Errorf("only %d passages were found", located)
	}
}
