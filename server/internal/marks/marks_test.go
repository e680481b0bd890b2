package marks_test

import (
	"slices"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/server/internal/marks"
)

func TestWhatIsMarked(t *testing.T) {
	for _, c := range []struct {
		text, answer string
		want         []string
	}{
		{"🙂 Grüße! I WISH it had\na dark mode.", `{"quote": "I wish it had a dark mode"}`, []string{"/quote=I WISH it had\na dark mode"}},
		{"40 x A-1192, not 400", `{"lines": [{"sku": "A-1192", "n": 40}]}`, []string{"/lines/0/sku=A-1192", "/lines/0/n=40"}},
		{"Süß: 1.250,50 € less 12", `[1250.50, -12]`, []string{"/0=1.250,50", "/1=12"}},
		{"Total 12 500, twice 12 500", `12500`, []string{"=12 500", "=12 500"}},
		{"Number 9007199254740993", `[9007199254740993, 9007199254740992]`, []string{"/0=9007199254740993"}},
		{"Send 15 boxes. They are due by the 15th of November 2026, or else", `"2026-11-15"`, []string{"=15th of November 2026"}},
		{"Fällig am 05.11.2026 bitte", `"2026-11-05"`, []string{"=05.11.2026"}},
		{"Due November 15 at noon", `["2026-11-15", "2026-12-15"]`, []string{"/0=November 15"}},
		{"It is true of a catalogue", `{"a": true, "b": "cat", "c": "", "d": null, "e": 1e399}`, nil},
		{"data:image/png;base64,AAAA", `"image"`, nil},
	} {
		answer, err := jsonval.Parse(c.answer)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, mark := range marks.Find(jsonval.NewObject().With("a/b", jsonval.NewString(c.text)), answer) {
			if got = append(got, mark.Path+"="+string([]rune(c.text)[mark.Start:mark.End])); mark.Source != "/a~1b" {
				t.Errorf("the source is %q", mark.Source)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s in %q: got %q, want %q", c.answer, c.text, got, c.want)
		}
	}
}
