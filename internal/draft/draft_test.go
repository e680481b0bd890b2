package draft_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/draft"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/internal/schema"
)

// recorder keeps the drafts since the last reset, with neighbouring texts joined.
type recorder struct {
	strings.Builder
	growing *string
}

func (r *recorder) Append(path, text string) {
	if r.growing == nil || *r.growing != path {
		r.WriteString(path + "+")
	}
	r.growing = &path
	r.WriteString(text)
}

func (r *recorder) Set(path string, value jsonval.Value) {
	r.growing = nil
	r.WriteString(path + "=" + value.String() + " ")
}

func (r *recorder) Reset() { *r = recorder{} }

func anyList(tb testing.TB) draft.Want {
	document, _ := jsonval.Parse(`{"type":["array","object"]}`)
	compiled, problems := schema.Compile(document, schema.Source{})
	if compiled == nil {
		tb.Fatal(problems)
	}
	return draft.Want{Projection: projection.New(compiled, ""), MayEdit: true}
}

func read(want draft.Want, text string, pieceSize int) (*draft.Reader, *recorder) {
	drafts := new(recorder)
	reader := draft.NewReader(want, drafts)
	for ; text != ""; text = text[min(pieceSize, len(text)):] {
		reader.Add(text[:min(pieceSize, len(text))])
	}
	return reader, drafts
}

func TestWhatShowsOfHalfAReply(t *testing.T) {
	for _, test := range []struct {
		want         draft.Want
		reply, shows string
	}{
		{anyList(t), `{"a":[1,true],"b":"x\u00e9\ud83d`, `={} /a=[] /a/0=1 /a/1=true /b+xé`},
		{anyList(t), "```json\n[\"\", 12", `=[] /0="" `},
		{anyList(t), `<think>{"a":1}</think> {"b":"c`, `={} /b+c`},
		{anyList(t), `So {"a":1} it is.</think> {"b":"c`, `={} /b+c`},
		{anyList(t), `Let me see: {"a":1`, ""},
		{anyList(t), `[ {"op":"add","path`, ""},
		{draft.Want{}, "\n Dear Ann,\n\n", "+Dear Ann,"},
		{draft.Want{}, "See [this](x) and `y` <thi", "+See [this](x) and `y`"},
		{draft.Want{}, "<think>Hm.</think>\n\nDear Ann", "+Dear Ann"},
		{draft.Want{Unmarked: true}, "Hm. </answer> Hm.", ""},
		{draft.Want{Unmarked: true}, "Hm.\n</think>\nDear Ann", "+Dear Ann"},
	} {
		for size := 1; size <= len(test.reply); size++ {
			if _, drafts := read(test.want, test.reply, size); drafts.String() != test.shows {
				t.Fatalf("%q in pieces of %d shows %q, want %q", test.reply, size, drafts, test.shows)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{`{"a":[1,"\u00e9",{}]}`, "a\n</think>\nb [Answer] c", "<think>a</think> «b» <|end|>", "]\xe2"} {
		f.Add(seed, uint8(1))
	}
	want := anyList(f)
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		read(want, text, 1+int(size))
		reader, drafts := read(draft.Want{}, text, 1+int(size))
		answer := reply.Text(text)
		if reader.Settle(jsonval.NewString(answer)); strings.TrimPrefix(drafts.String(), "+") != answer {
			t.Errorf("the drafts are %q, and the answer %q", drafts, answer)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	want := anyList(b)
	for _, lines := range []int{20, 2000, 20_000} {
		text := "[" + strings.Repeat(`{"sku":"A-1192","description":"Hex bolt, zinc plated","quantity":40},`, lines) + "{}]"
		b.Run(fmt.Sprint("lines=", lines), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				read(want, text, 4)
			}
		})
	}
}
