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
	// missesBeforeWord is how many requests in a row may go unanswered, through no fault of the model's, before the log says so.
	missesBeforeWord = 5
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

	// These tell of the time since the last reply.
	strikes  []time.Duration // the longest shares that failed, the shortest of them first
	struck   string          // the one intent that has met the failures, or anyCall's
	breaks   []rest
	patience map[string]time.Duration // how long callers have waited before they left, by intent
	probes   int
	misses   int

	told []string // the warnings that the log has
}

// rest keeps away the calls that would give the model no more than that share.
type rest struct {
	share time.Duration
	until time.Time
}

// rests reports whether a call should pass the model over. When a rest is up,
// one call gets to try the model while the others wait out another; probe is
// then the most that it should wait, if less than its share.
func (h *health) rests(intent string, share time.Duration) (rests bool, probe time.Duration) {
	h.lock.Lock()
	defer h.lock.Unlock()
	// Shares that come from the same limits differ a little, by the time already gone.
	least := share - share/10
	if len(h.strikes) < strikesBeforeRest || least > h.strikes[0] || h.struck != anyCall.intent && h.struck != intent {
		return false, 0
	}
	if slices.ContainsFunc(h.breaks, func(r rest) bool { return r.share >= least && time.Now().Before(r.until) }) {
		return true, 0
	}
	h.rest(share, restFor)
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
	recovered = len(h.strikes) == strikesBeforeRest || h.misses >= missesBeforeWord
	h.strikes, h.breaks, h.patience, h.probes, h.misses = nil, nil, nil, 0, 0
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

// missed counts a request that got no reply, and reports whether a run of them
// has just grown long, although the model is not held to be failing.
func (h *health) missed() bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	h.misses++
	return h.misses == missesBeforeWord && len(h.strikes) < strikesBeforeRest
}

// isNews reports whether the log has yet to hear of a reply's warning.
func (h *health) isNews(warning string) bool {
	const most = 16 // an app's provider may word each one differently
	h.lock.Lock()
	defer h.lock.Unlock()
	if len(h.told) == most || slices.Contains(h.told, warning) {
		return false
	}
	h.told = append(h.told, warning)
	return true
}

func (h *health) strike(request sending, length time.Duration) (began bool) {
	if len(h.strikes) == 0 {
		h.struck = request.intent
	} else if h.struck != request.intent {
		h.struck = anyCall.intent
	}
	began = len(h.strikes) == strikesBeforeRest-1
	h.strikes = append(h.strikes, request.share)
	slices.Sort(h.strikes)
	h.strikes = h.strikes[max(0, len(h.strikes)-strikesBeforeRest):]
	h.rest(request.share, length)
	return began
}

func (h *health) rest(share, length time.Duration) {
	now := time.Now()
	h.breaks = slices.DeleteFunc(h.breaks, func(r rest) bool { return r.share <= share || now.After(r.until) })
	h.breaks = append(h.breaks, rest{share, now.Add(length)})
}
