package loop

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	strikesBeforeRest = 3
	restFor           = 30 * time.Second
	longestRest       = 5 * time.Minute // whatever pause a service asks for
	// shortestSilence is the least wait that says anything about a model.
	shortestSilence = 2 * time.Second
	// Every so many probes, a silent model gets all of its time, in case it is only slow.
	probesPerFullShare = 4

	anyShare = time.Duration(math.MaxInt64)
)

// sending is one request, as a model's health sees it.
type sending struct {
	intent string
	at     time.Time
	share  time.Duration // the time that the call's limits give the model
}

// health moves a model that keeps failing to the back of the line for a while.
//
// An error counts against it for every call. Silence counts only for calls
// that would give it no more time than those that it kept waiting, so that one
// hasty intent costs no other its model.
type health struct {
	lock sync.Mutex

	lastReply time.Time
	took      map[string]time.Duration // by intent, for its latest reply
	tookLast  time.Duration

	strikes   []time.Duration // the shares of the latest requests, while they fail in a row
	restUntil time.Time
	// patience is how long callers were seen to wait before they left, if they did.
	patience time.Duration
	probes   int
}

// rests reports whether a call with that share should pass the model over.
// When a rest is up, one call gets to try the model while the others wait out
// another; probe is then the most that it should wait, if less than its share.
func (h *health) rests(share time.Duration) (rests bool, probe time.Duration) {
	h.lock.Lock()
	defer h.lock.Unlock()
	// Shares that come from the same limits differ a little, by the time already gone.
	if len(h.strikes) < strikesBeforeRest || share-share/10 > slices.Min(h.strikes) {
		return false, 0
	}
	now := time.Now()
	if now.Before(h.restUntil) {
		return true, 0
	}
	h.restUntil = now.Add(restFor)
	if h.probes++; h.probes%probesPerFullShare == 0 {
		return false, 0
	}
	return false, h.patience * 3 / 4 // which leaves the fallback time to answer
}

// answered reports whether the model had been failing.
func (h *health) answered(request sending) (recovered bool) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.took == nil {
		h.took = make(map[string]time.Duration)
	}
	h.lastReply = time.Now()
	h.tookLast = h.lastReply.Sub(request.at)
	h.took[request.intent] = h.tookLast
	recovered = len(h.strikes) == strikesBeforeRest
	h.strikes, h.patience, h.probes = nil, 0, 0
	return recovered
}

// failed counts an error, and reports whether the model has just begun to fail.
func (h *health) failed(retryAfter time.Duration) bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.strike(anyShare, min(cmp.Or(retryAfter, restFor), longestRest))
}

// silent is failed for a request that was given up on. That counts only if the
// model answered no one meanwhile, and has taken far less before.
func (h *health) silent(request sending, callerLeft bool) bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	usual, known := h.took[request.intent]
	if !known {
		usual = h.tookLast
	}
	waited := time.Since(request.at)
	if h.lastReply.After(request.at) || waited < max(shortestSilence, usual+usual/2) {
		return false
	}
	if callerLeft {
		h.patience = waited
	}
	return h.strike(request.share, restFor)
}

func (h *health) strike(share, rest time.Duration) (began bool) {
	began = len(h.strikes) == strikesBeforeRest-1
	if h.strikes = append(h.strikes, share); len(h.strikes) > strikesBeforeRest {
		h.strikes = slices.Delete(h.strikes, 0, 1)
	}
	h.restUntil = time.Now().Add(rest)
	return began
}
