package loader

import (
	"context"
	"errors"
	"reflect"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
)

// CheckCorrection checks the value that a person gives in place of a past
// call's answer: against the call's own revision, clock and context, and the
// Go types that are bound now. The error is why it cannot tell.
func (c *Catalog) CheckCorrection(ctx context.Context, past engine.Call, value any) (engine.Correction, error) {
	revision, err := c.Lookup(past.Intent)
	if err != nil {
		return engine.Correction{}, err
	} else if revision.ID() != past.Revision {
		return engine.Correction{}, errors.New("the call's revision is no longer live")
	}
	return loop.Of(revision).CheckCorrection(ctx, past, value, c.answerTypes(past.Intent))
}

func (c *Catalog) answerTypes(name string) (types []reflect.Type) {
	c.changing.Lock()
	defer c.changing.Unlock()
	if e := c.entries[name]; e != nil {
		for _, b := range e.bindings {
			types = append(types, b.out)
		}
	}
	return types
}
