package intake

import "sync/atomic"

// Allowance is a count that may not pass a limit. It refuses and never waits.
type Allowance struct {
	Limit int64
	used  atomic.Int64
}

// Take adds n, unless that would pass the limit. A refusal takes nothing, even for a moment.
func (a *Allowance) Take(n int64) bool { return a.takeWithin(n, a.Limit) }

func (a *Allowance) takeWithin(n, limit int64) bool {
	for {
		used := a.used.Load()
		if used+n > limit {
			return false
		}
		if a.used.CompareAndSwap(used, used+n) {
			return true
		}
	}
}

// shareFor is how far a body of that length may fill the allowance. Large ones
// leave a part free, so that a flood of them does not shut out ordinary calls.
func (a *Allowance) shareFor(length int64) int64 {
	if length > 1<<20 {
		return a.Limit / 8 * 7
	}
	return a.Limit
}

// couldTake reports whether a body of that length would get n just now.
func (a *Allowance) couldTake(n, length int64) bool {
	share := a.shareFor(length)
	return a.used.Load()+min(n, share) <= share
}

// GiveBack undoes a Take.
func (a *Allowance) GiveBack(n int64) { a.used.Add(-n) }
