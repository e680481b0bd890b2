// Package lazy keeps work that few runs need out of every program's start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern when it is first used, and panics then if it is wrong.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
