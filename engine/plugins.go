package engine

import (
	"context"
	"time"

	"github.com/intentd/intentd/registry"
)

// Cache stores passed answers. It must be safe for concurrent use and return
// once ctx is done. A stored answer is checked again before it is used, and an
// error or a value that cannot be read is a miss.
type Cache interface {
	// Get returns nil if the key is not there.
	Get(ctx context.Context, key string) ([]byte, error)
	Set(ctx context.Context, key string, value []byte, ttl time.Duration) error
}

// Judge gives a verdict in place of a model: the problems of an answer, or
// none if it passes. An error counts as a verdict that cannot be read.
type Judge func(ctx context.Context, c JudgeCase) (problems []string, err error)

// JudgeCase is an answer that has passed every other check. It holds nothing
// from the call's context.
type JudgeCase struct {
	Intent         string
	System, Prompt string // as rendered for the model
	Criteria       string
	Input, Answer  registry.Data
}
