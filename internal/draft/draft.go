// Package draft turns a reply that is still being written into parts of its answer.
//
// It shows only what it can be nearly sure of, and leaves the last word to the
// reading of the whole reply: see [Reader.Settle].
package draft

import (
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
	"github.com/intentd/intentd/internal/reply"
)

// Sink takes the drafts. Paths are JSON Pointers, and a path's parent is always set before it.
type Sink interface {
	// Append adds to the string at path, which starts empty.
	Append(path, text string)
	Set(path string, value jsonval.Value)
	// Reset voids all drafts so far.
	Reset()
}

// Want describes the reply that was asked for.
type Want struct {
	Projection *projection.Projection // nil for a text answer
	MayEdit    bool                   // the reply may be changes to an earlier answer
	// Unmarked says that the model is known to reason with no opening marker.
	Unmarked bool
}

// Reader reads one reply. Its time, and the size of its drafts, grow in step with the reply.
type Reader struct {
	want Want
	sink Sink
	live reply.Live

	text strings.Builder // what was sent of a text answer
	json *jsonReader
}

// NewReader returns a reader that sends its drafts to sink.
func NewReader(want Want, sink Sink) *Reader {
	return &Reader{want: want, sink: sink, live: reply.Live{Unmarked: want.Unmarked}, json: &jsonReader{want: want, sink: sink}}
}

// Add reads the next piece of the reply.
func (r *Reader) Add(piece string) {
	more, anew := r.live.Add(piece)
	if anew {
		r.sink.Reset()
		r.text.Reset()
		r.json = &jsonReader{want: r.want, sink: r.sink}
	}
	if r.want.Projection != nil {
		r.json.add(more)
	} else if more != "" {
		r.text.WriteString(more)
		r.sink.Append("", more)
	}
}

// Unmarked reports whether the reply had reasoning with no opening marker.
func (r *Reader) Unmarked() bool { return r.live.EndedUnmarked }

// Settle makes the drafts add up to answer, which is what the whole reply was read as.
func (r *Reader) Settle(answer jsonval.Value) {
	if r.want.Projection == nil {
		rest, continues := strings.CutPrefix(answer.Text(), r.text.String())
		if !continues {
			r.sink.Reset()
		}
		if rest != "" {
			r.sink.Append("", rest)
		}
	} else if r.json.add(r.live.Rest()); !r.json.whole || !r.json.answer.Equal(answer) {
		r.sink.Reset()
		r.sink.Set("", answer)
	}
}
