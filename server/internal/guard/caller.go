package guard

import (
	"slices"

	"github.com/intentd/intentd/spec"
)

// Caller is who sent a request.
type Caller struct {
	Name    string // "" on a server with no tokens
	Intents spec.Scope
	may     []spec.Permission
	unnamed bool
}

// Owner is whoever reaches a server that has no tokens.
var Owner = &Caller{may: []spec.Permission{spec.MayCall, spec.MayReview, spec.MayOperate}}

// May reports whether the caller has a permission, for the intents that it sees.
func (c *Caller) May(permission spec.Permission) bool { return slices.Contains(c.may, permission) }

// Sees reports whether the caller may know that an intent exists.
func (c *Caller) Sees(intent string) bool { return c.Intents.Includes(intent) }

// Reads reports whether the caller may know of a call that madeBy made to an intent.
func (c *Caller) Reads(intent, madeBy string) bool {
	return c.Sees(intent) && (c.May(spec.MayReview) || c.May(spec.MayCall) && c.Name == madeBy)
}

// Monitors reports whether the caller may read the metrics, which tell of every intent and caller.
func (c *Caller) Monitors() bool { return c.unnamed || c.May(spec.MayOperate) && c.Intents.IsAll() }
