package yamlsrc

import (
	"fmt"
	"strconv"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// maxExpandedBytes bounds the text that aliases can make of a small file.
const maxExpandedBytes = 32 << 20

// size is how much a value amounts to with its aliases written out.
type size struct{ nodes, bytes, depth int }

// grow adds a value to the totals and reports whether they are within the limits.
func (b *builder) grow(by size, depth int, at diag.Span) bool {
	b.total = size{b.total.nodes + by.nodes, b.total.bytes + by.bytes, max(b.total.depth, depth+by.depth)}
	switch {
	case b.stopped:
	case b.total.nodes > b.maxNodes:
		b.failTooMany(at, b.maxNodes)
	case b.total.bytes > maxExpandedBytes:
		b.Fail(at, fmt.Sprintf("with its aliases written out, the file is past the limit of %d MiB", maxExpandedBytes>>20), "repeat less text")
	case b.total.depth > jsonval.MaxDepth:
		b.failTooDeep(at)
	default:
		return true
	}
	b.stopped = true
	return false
}

func (f *File) failTooMany(at diag.Span, limit int) {
	f.Fail(at, fmt.Sprintf("the file is past the limit of %s keys and values", thousands(limit)),
		"make it smaller; an alias such as `*name` counts as all that it stands for")
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func (f *File) failTooDeep(at diag.Span) {
	f.Fail(at, fmt.Sprintf("this is nested deeper than the limit of %d levels", jsonval.MaxDepth), "use fewer levels")
}
