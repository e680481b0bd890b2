package loader

import (
	"errors"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/spec"
)

// unbillable says if a token with a budget could not call a revision, for want
// of a price. Others still can, so that is an error only for an edit that would end the token's calls.
func (c *Catalog) unbillable(revision, live *Revision) Diagnostics {
	tokens := c.options.config.Tokens
	budgeted := slices.ContainsFunc(tokens, func(t spec.Token) bool { return t.Budget != spec.Budget{} && t.Intents.Includes(revision.Name()) })
	if !budgeted || unpricedModel(revision) == "" {
		return nil
	}
	written := revision.unit.Spec
	at := written.Span
	if len(written.Models) > 0 {
		at = written.Models[0].Span
	}
	problem := diag.Errorf(at, "a token with a budget cannot call this intent, because `%s` has no price", unpricedModel(revision)).
		WithHelp("add its price under `prices` in intentd.yaml, which a running service reads at its next start")
	if live == nil || unpricedModel(live) != "" {
		problem.Severity = diag.Warning
	}
	return Diagnostics{problem}
}

func unpricedModel(revision *Revision) string {
	if unpriced, ok := errors.AsType[*loop.UnpricedError](loop.Of(revision).Ready(func(o *engine.Options) { o.NeedsCost = true })); ok {
		return unpriced.Model
	}
	return ""
}
