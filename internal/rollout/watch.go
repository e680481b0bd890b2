package rollout

import (
	"fmt"
	"sync"
	"time"
)

const (
	// TrialCalls is how many answered calls a new revision is watched for.
	TrialCalls = 200
	// FewestEarlier is how many calls it takes to know how the earlier revision fares.
	FewestEarlier = 20
	// fewestSpells keeps a moment's outage from counting once for each call that was under way.
	fewestSpells = 4
)

// Verdict is what a revision's calls have shown.
type Verdict int

// The verdicts.
const (
	Undecided Verdict = iota
	Sound
	Doubtful // it fails often, and too little is known of the earlier revision to blame it
	Worse
)

// Watch weighs a new revision's calls against an earlier one's. It is safe for concurrent use.
type Watch struct {
	earlier *Record
	endless bool

	lock      sync.Mutex
	answers   Tally // of the calls that it answered: passed, or not
	replies   Tally // of all its calls: answered, or not
	takeovers Tally // of those that it did not answer: answered by the earlier revision, or not
	spells    int   // rescues of which each began after the last had ended
	spellEnd  time.Time
	awaited   int // calls under way that are among the first
}

// NewWatch goes on from the calls so far. An endless watch never finds a revision sound.
func NewWatch(earlier *Record, soFar Tally, endless bool) *Watch {
	return &Watch{earlier: earlier, endless: endless, answers: soFar}
}

// Call is a call under way.
type Call struct {
	started time.Time
	awaited bool
}

// Begin notes a call. Failures take longer than passes, so a
// watch waits for the calls that began first, not for those that end first.
func (w *Watch) Begin() Call {
	w.lock.Lock()
	defer w.lock.Unlock()
	call := Call{started: time.Now(), awaited: w.answers.Calls()+w.awaited < TrialCalls}
	if call.awaited {
		w.awaited++
	}
	return call
}

// End takes in what a call showed, and returns the verdict so far with its reason.
func (w *Watch) End(call Call, sign Sign) (Verdict, string) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if call.awaited {
		w.awaited--
	}
	switch w.answers.Add(sign); sign {
	case Passed, Failed:
		w.replies.Good++
	case TurnedAway:
		w.answers.Bad++
	case Unanswered:
		w.replies.Bad++
		w.takeovers.Bad++
	case Rescued:
		w.replies.Bad++
		w.takeovers.Good++
		if !call.started.Before(w.spellEnd) {
			w.spells, w.spellEnd = w.spells+1, time.Now()
		}
	case NoSign:
	}
	return w.verdict()
}

func (w *Watch) verdict() (Verdict, string) {
	earlier := w.earlier.Recent()
	known := earlier.Calls() >= FewestEarlier
	switch {
	case w.spells >= fewestSpells && w.replies.exceeds(w.takeovers.worstRate()):
		return Worse, fmt.Sprintf("It got no reply from a model in %d of %d calls, and the revision before it got one for %d of those.",
			w.replies.Bad, w.replies.Calls(), w.takeovers.Good)
	case known && w.answers.exceeds(earlier.worstRate()):
		return Worse, fmt.Sprintf("It passed %s, and the revision before it %s.", w.answers, earlier)
	case !w.endless && w.answers.Calls() >= TrialCalls && w.awaited == 0:
		return Sound, fmt.Sprintf("It passed %s on trial.", w.answers)
	case !known && w.answers.exceeds(min(earlier.worstRate(), 0.3)):
		return Doubtful, fmt.Sprintf("It passed %s. The revision before it had too few calls to tell whether that is worse.", w.answers)
	}
	return Undecided, ""
}

// SoFar returns the calls that the revision has answered.
func (w *Watch) SoFar() Tally {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.answers
}

func (t Tally) String() string { return fmt.Sprintf("%d of %d calls", t.Good, t.Calls()) }
