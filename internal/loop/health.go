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
)

// sending is one request, as a model's health sees it.
type sending struct {
	intent string
	at     time.Time
	share  time.Duration // the time that the call's limits give the model
}

// anyCall stands for a request that met an error, which any other would have met too.
var anyCall = sending{share: math.MaxInt64}

// health moves a model that keeps failing to the back of the line for a while.
//
// An error counts against it for every call. Silence counts only for calls like
// those that it kept waiting, so that one hasty intent costs no other its model.
type health struct {
	lock sync.Mutex

	lastReply time.Time
	usual     map[string]time.Duration // a moving average of the time that a reply takes, by intent

	strikes   []sending // the latest requests, while they fail in a row
	restUntil time.Time
	patience  map[string]time.Duration // how long callers have waited before they left, by intent
	probes    int
}

// rests reports whether a call should pass the model over. When a rest is up,
// one call gets to try the model while the others wait out another; probe is
// then the most that it should wait, if less than its share.
func (h *health) rests(intent string, share time.Duration) (rests bool, probe time.Duration) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if len(h.strikes) < strikesBeforeRest {
		return false, 0
	}
	// Shares that come from the same limits differ a little, by the time already gone.
	givesMoreTime := slices.ContainsFunc(h.strikes, func(s sending) bool { return share-share/10 > s.share })
	only := h.strikes[0].intent
	concernsAnother := only != anyCall.intent && only != intent && !slices.ContainsFunc(h.strikes, func(s sending) bool { return s.intent != only })
	if givesMoreTime || concernsAnother {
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
	return false, h.patience[intent] * 3 / 4 // which leaves the fallback time to answer
}

// answered reports whether the model had been failing.
func (h *health) answered(request sending) (recovered bool) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.usual == nil {
		h.usual = make(map[string]time.Duration)
	}
	h.lastReply = time.Now()
	took := h.lastReply.Sub(request.at)
	h.usual[request.intent] = (3*cmp.Or(h.usual[request.intent], took) + took) / 4
	recovered = len(h.strikes) == strikesBeforeRest
	h.strikes, h.patience, h.probes = nil, nil, 0
	return recovered
}

// failed counts an error, and reports whether the model has just begun to fail.
func (h *health) failed(retryAfter time.Duration) bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.strike(anyCall, min(cmp.Or(retryAfter, restFor), longestRest))
}

// silent is failed for a request that was given up on. That counts only if the
// model answered no one meanwhile, and usually takes less time.
func (h *health) silent(request sending, callerLeft bool) bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	waited := time.Since(request.at)
	if h.lastReply.After(request.at) || waited < max(shortestSilence, h.usual[request.intent]) {
		return false
	}
	if callerLeft {
		if h.patience == nil {
			h.patience = make(map[string]time.Duration)
		}
		h.patience[request.intent] = waited
	}
	return h.strike(request, restFor)
}

func (h *health) strike(request sending, rest time.Duration) (began bool) {
	began = len(h.strikes) == strikesBeforeRest-1
	if h.strikes = append(h.strikes, request); len(h.strikes) > strikesBeforeRest {
		h.strikes = slices.Delete(h.strikes, 0, 1)
	}
	h.restUntil = time.Now().Add(rest)
	return began
}
