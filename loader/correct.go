package loader

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
)

// CheckCorrection checks the value that a person gives in place of a past
// call's held answer: against the call's own revision, clock and context, and the
// Go types that are bound now. The error is why it cannot tell.
func (c *Catalog) CheckCorrection(ctx context.Context, past engine.Call, held json.RawMessage, value any) (engine.Correction, error) {
	was, err := jsonval.Parse(string(held))
	if err != nil {
		return engine.Correction{}, fmt.Errorf("the held answer cannot be read: %w", err)
	}
	revision, err := c.Revision(ctx, past.Intent, past.Revision)
	if err != nil {
		return engine.Correction{}, err
	}
	return loop.Of(revision).CheckCorrection(ctx, past, was, value, c.answerTypes(past.Intent))
}

func (c *Catalog) answerTypes(name string) (types []reflect.Type) {
	c.serving.Lock()
	defer c.serving.Unlock()
	if e := c.entries[name]; e != nil {
		for _, b := range e.bindings {
			types = append(types, b.out)
		}
	}
	return types
}
