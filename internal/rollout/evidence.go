package rollout

import (
	"math"
	"sync"

	"github.com/intentd/intentd/engine"
)

// Sign is what one call says of the revision that it was given to.
type Sign int

// The signs.
const (
	NoSign Sign = iota
	Passed
	Failed     // a model replied, and the answer failed or was held
	Rescued    // no model replied, but one did for the proven revision
	Unanswered // none replied for either
	TurnedAway // by the provider, as for a model that it does not have, and no revision stood by
)

// SignOf returns the sign of a call that was given to a revision.
func SignOf(revision string, r *engine.Report) Sign {
	switch takenOver := r.Revision != revision; {
	case r.FromCache:
		return NoSign
	case r.ModelCalls > 0 && takenOver:
		return Rescued
	case r.ModelCalls > 0:
		return SignOfAnswered(r.Ending)
	case takenOver && (r.Ending == engine.EndProviderDown || r.Ending == engine.EndProviderSetup || r.Ending == engine.EndOutOfTime):
		return Unanswered
	case !takenOver && (r.Ending == engine.EndProviderSetup || r.Ending == engine.EndProviderRejected):
		return TurnedAway
	}
	return NoSign
}

// SignOfAnswered returns the sign of a call to which a model replied. An outage,
// a slow provider or a fault of the app's would have ended any revision's call.
func SignOfAnswered(ending engine.Ending) Sign {
	switch ending {
	case engine.EndPassed:
		return Passed
	case engine.EndReview, engine.EndChecksFailed, engine.EndStopped, engine.EndRefused, engine.EndOverLimit, engine.EndProviderRejected:
		return Failed
	default:
		return NoSign
	}
}

// Tally counts calls that went well and badly.
type Tally struct {
	Good int `json:"good"`
	Bad  int `json:"bad"`
}

// Calls returns how many were counted.
func (t Tally) Calls() int { return t.Good + t.Bad }

// Add counts a call that passed or failed, and no other.
func (t *Tally) Add(sign Sign) {
	switch sign {
	case Passed:
		t.Good++
	case Failed:
		t.Bad++
	default:
	}
}

// worstRate is the highest rate of bad calls that the tally leaves plausible: Wilson's
// bound at two standard errors. It is at least 5%, so that no two calls decide anything.
func (t Tally) worstRate() float64 {
	const z, least = 2, 0.05
	n, bad := float64(t.Calls()), float64(t.Bad)
	if n == 0 {
		return 1
	}
	return max(least, (bad+z*z/2+z*math.Sqrt(bad*(n-bad)/n+z*z/4))/(n+z*z))
}

// exceeds reports whether calls go badly clearly more often than at that rate.
//
// It averages the likelihood ratios of a few worse rates. If the true rate is
// no higher, that average ever reaches 200 with a chance of 1 in 200 at most
// (Ville's inequality), however often it is looked at.
func (t Tally) exceeds(rate float64) bool {
	const odds = 200
	if rate >= 1 {
		return false
	}
	var ratio float64
	for _, worse := range [...]struct{ lost, weight float64 }{{0.1, 0.2}, {0.25, 0.2}, {0.5, 0.2}, {0.99, 0.4}} { // lost is a share of the good calls
		ratio += worse.weight * math.Exp(float64(t.Bad)*math.Log(1+worse.lost*(1-rate)/rate)+float64(t.Good)*math.Log(1-worse.lost))
	}
	return ratio >= odds
}

// Remembered is how many of a revision's calls say how it fares now.
const Remembered = 1000

// Record is how a revision has fared in this program. It is safe for concurrent use.
type Record struct {
	lock   sync.Mutex
	recent Tally
	counts Counts
}

// Add counts a call.
func (r *Record) Add(sign Sign, passed bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.counts.Calls++; passed {
		r.counts.Passed++
	}
	if r.recent.Add(sign); r.recent.Calls() > Remembered {
		r.recent = Tally{r.recent.Good / 2, r.recent.Bad / 2}
	}
}

// Learn takes in a tally of the same calls from elsewhere, if that has seen more of them.
func (r *Record) Learn(recent Tally) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if recent.Calls() > r.recent.Calls() {
		r.recent = recent
	}
}

// Recent weighs the revision's latest calls.
func (r *Record) Recent() Tally {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.recent
}

// Counts returns all of its calls.
func (r *Record) Counts() Counts {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.counts
}
