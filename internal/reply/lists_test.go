package reply_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/reply"
)

func TestShrunk(t *testing.T) {
	const orders = `{"o":[{"id":1,"l":[1,2,3]},{"id":2,"l":[4]},{"id":3,"l":[5,6,`
	for _, c := range []struct{ name, cutOff, answer, want string }{
		{"shorter", `{"p": ["a", "b", "c", "d`, `{"p":["a","b"]}`, "[{/p 3 2}]"},
		{"as long", `{"p": ["a", "b", "c", "d`, `{"p":["x","y","z"]}`, "[]"},
		{"padded", `{"p": ["a", "b", "c"`, `{"p":["a","a","b"]}`, "[{/p 3 2}]"},
		{"number that may go on", `[1, 2, 3`, `[1,2]`, "[]"},
		{"gone", `{"n": 1, "a/b": [1, 2], "q": "x`, `{"n":1}`, "[{/a~1b 2 0}]"},
		{"null", `{"p": [1, 2,`, `{"p":null}`, "[{/p 2 0}]"},
		{"escaped name", `{"caf\u00e9": [1, 2,`, `{"café":[1,2]}`, "[]"},
		{"loop", `{"p": ["a", "b", "b", "b", "b", "`, `{"p":["a","b"]}`, "[]"},
		{"loop of objects", `[{"a":1,"l":[1,2]},{"l":[1,2],"a":1},{"a":1,"l":[1,2]},{"a":1,"l":[1,`, `[{"a":1,"l":[1,2]}]`, "[]"},
		{"loop of rows", `[[1,2],[1,2],[3,4,5],[1,2],[1,`, `[[1,2],[3,4,5]]`, "[]"},
		{"inner list", orders, `{"o":[{"id":1,"l":[1]},{"id":2,"l":[4,7,8]},{"id":3,"l":[5,6]}]}`, "[{/o/0/l 3 1}]"},
		{"entry that was being written", orders, `{"o":[{"id":1,"l":[1,2,3]},{"id":2,"l":[4]}]}`, "[{/o/2/l 2 0}]"},
		{"outer list", orders, `{"o":[{"id":1,"l":[1,2,3]}]}`, "[{/o 2 1}]"},
		{"reordered", orders, `{"o":[{"id":3,"l":[5,6]},{"id":2,"l":[4]},{"id":1,"l":[1,2,3]}]}`, "[]"},
		{"reordered and shorter", orders, `{"o":[{"id":3,"l":[5,6,7]},{"id":2,"l":[4]},{"id":1,"l":[1,2]}]}`, "[{/o/2/l 3 2}]"},
		{"wrong name", `{"items": ["a", "b",`, `{"p":["a","b","c"]}`, "[]"},
		{"wrong wrapping", `["a", "b",`, `{"p":["a","b","c"]}`, "[]"},
		{"wrapping dropped", `{"value": ["a", "b",`, `["a","b","c"]`, "[]"},
		{"packaging", "<think>{\"p\":[1,2,3,4,5,6,7,8,9]}</think>See [1]:\n```json\n{\"p\": [1, // one\n 2, \"]\n\", ", `{"p":[1]}`, "[{/p 3 1}]"},
		{"only reasoning", `<think>{"p": [1, 2, 3,`, `{"p":[1]}`, "[]"},
		{"cut off after the answer", `{"p": [1, 2]} As [1] says, th`, `{"p":[1]}`, "[{/p 2 1}]"},
		{"several replies", `{"p":[1,2,3,|{"p":[1,2,3,4,|{"p":[1,2,`, `{"p":[1]}`, "[{/p 4 1}]"},
	} {
		var lists reply.Lists
		for text := range strings.SplitSeq(c.cutOff, "|") {
			lists.Note(text)
		}
		answer, _, _ := reply.Read(c.answer, reply.Want{})
		if got := fmt.Sprint(lists.Shrunk(answer)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func FuzzAnAnswerIsNoShorterThanItsStart(f *testing.F) {
	f.Add(`{"o":[{"id":1,"l":[1,2,2]},{"id":1,"l":[[],["a\"]"]]},{"id":12,"l":[true,null]},{"id":123}],"p":[[1],[1,2]]}`)
	f.Fuzz(func(t *testing.T, text string) {
		answer, err := jsonval.Parse(text)
		for size := range len(text) {
			var lists reply.Lists
			lists.Note(text[:size+1])
			if shrunk := lists.Shrunk(answer); err == nil && answer.Kind() >= jsonval.Array && shrunk != nil {
				t.Fatalf("after %s: %v", text[:size+1], shrunk)
			}
		}
	})
}
