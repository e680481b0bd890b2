package celrules

import (
	"slices"

	"github.com/intentd/intentd/spec"
)

// HasWarnRule reports whether any rule only warns.
func (p *Program) HasWarnRule() bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return r.onFail == spec.Warn })
}
