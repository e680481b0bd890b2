package diag_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/diag"
)

func TestRangeFindsTheWrittenText(t *testing.T) {
	for name, c := range map[string]struct {
		written, value string
		quote          byte
	}{
		"plain":  {"a && wrong.x", "a && wrong.x", 0},
		"block":  {"    é &&\n      wrong\n    || b", "é &&\n  wrong\n|| b\n", 0},
		"folded": {"a &&\n   wrong", "a && wrong", 0},
		"single": {"a == ''x'' && wrong", "a == 'x' && wrong", '\''},
		"pair":   {`\ud83d\ude00\uD83D\uDE00 wrong`, "😀😀 wrong", '"'},
		"double": {`\"\u00e9\"\n\x20\\ wrong\t`, "\"é\"\n \\ wrong\t", '"'},
	} {
		file := &diag.File{Text: "rule: " + c.written + "\nnext: 1\n"}
		text := diag.Text{Value: c.value, Quote: c.quote, Span: diag.Span{File: file, Start: 6, End: 6 + len(c.written)}}
		from := strings.Index(c.value, "wrong")
		if span := text.Range(from, from+5); file.Text[span.Start:span.End] != "wrong" {
			t.Errorf("%s: marked %q", name, file.Text[span.Start:span.End])
		}
	}
}

func TestDetail(t *testing.T) {
	file := &diag.File{Name: "a.yaml", Text: "prompt: x\nrule: '名' == outpt\n"}
	start := strings.Index(file.Text, "outpt")
	got := diag.Errorf(diag.Span{File: file, Start: start, End: start + 5}, "unknown name").
		WithHelp("%s", diag.Suggest("outpt", "names", []string{"input", "output"})).Detail()
	const want = `a.yaml:2:14: error: unknown name
 2 | rule: '名' == outpt
   |               ^^^^^
   = help: did you mean ` + "`output`?"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPlacesInLongText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var written strings.Builder
	for range 12 {
		written.WriteString(strings.Repeat("é名 x", random.IntN(2)*random.IntN(900)) + "\n")
	}
	file := &diag.File{Name: "a", Text: written.String()}
	text := diag.Text{Value: file.Text, Span: diag.Span{File: file, End: len(file.Text)}}
	line, column := 1, 1
	for at, r := range file.Text {
		if r == '\n' {
			line, column = line+1, 1
			continue
		}
		if r == '名' {
			d := diag.Errorf(text.Range(at, at+len("名")), "wrong")
			if d.Line != line || d.Column != column || d.EndColumn != column+1 || d.Excerpt.Marked != string(r) {
				t.Fatalf("want %d:%d, got %+v", line, column, d)
			}
			if source := fmt.Sprint(d.Excerpt); len(source) > 2000 || strings.Contains(source, "\n") {
				t.Fatalf("%d:%d keeps %d bytes of source", line, column, len(source))
			}
		}
		column++
	}
}

func TestClosest(t *testing.T) {
	for word, want := range map[string]string{"rlue": "rule", "onFail": "on_fail", "mesage": "message", "colour": "", "x": ""} {
		if got := diag.Closest(word, []string{"rule", "on_fail", "message", "when"}); got != want {
			t.Errorf("Closest(%q) = %q, want %q", word, got, want)
		}
	}
}
