package loader_test

import (
	"strings"
	"testing"

	"github.com/intentd/intentd/loader"
)

// opaque hides what its JSON looks like.
type opaque struct{}

func (opaque) MarshalJSON() ([]byte, error) { return []byte("1"), nil }

func (*opaque) UnmarshalJSON([]byte) error { return nil }

func TestAnEditCannotRetypeAValueWithItsOwnMethods(t *testing.T) {
	const file = "prompt: Read.\ninput: number\ncontext: number\noutput: number\n"
	catalog := openFS(t, files{"total.yaml": file})
	_, err := loader.Bind[opaque, opaque](catalog, "total", loader.ContextType[opaque]())
	must(t, err)
	for _, root := range []string{"input", "context", "output"} {
		_, problems := catalog.Draft("total", []byte(strings.Replace(file, root+": number", root+": {fields: {net: number}}", 1)))
		wantText(t, problems, "`"+root+"` was a number and is now an object")
	}
}
