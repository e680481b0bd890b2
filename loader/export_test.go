package loader

import (
	"time"

	"github.com/intentd/intentd/loader/internal/tree"
)

// WithoutEvents leaves polling as the only way to notice a change.
func WithoutEvents() Option { return func(o *options) { o.deaf = true } }

// WithQuietTime sets the wait after an event.
func WithQuietTime(wait time.Duration) Option { return func(o *options) { o.quiet = wait } }

// Scan looks at the files once, as the watcher does, and reports whether a change is waiting to settle.
func (c *Catalog) Scan() (waiting bool) {
	due, _ := c.scan(tree.Doubt{All: true})
	return !due.IsZero()
}
