package engine

import "github.com/intentd/intentd/spec"

// Outcome is what a call came to.
type Outcome = spec.Outcome

// The outcomes.
const (
	Passed = spec.Passed
	Review = spec.Held // the answer passed everything but a rule that asks for a person
	Failed = spec.Failed
)

// Ending is why a call ended. The outcome, the exit code of a command and the
// status of an HTTP response follow from it alone.
type Ending string

// The endings that the checks of an answer lead to.
const (
	EndPassed       Ending = "passed"
	EndReview       Ending = "review"
	EndChecksFailed Ending = "checks_failed" // the last attempt allowed still had findings
	EndStopped      Ending = "stopped"       // by a check that means stop
	EndRefused      Ending = "refused"       // by the model
	EndMissingFact  Ending = "missing_fact"  // a check needed a fact that the app did not give
)

// The endings that cut a call short.
const (
	EndBadInput         Ending = "bad_input"
	EndProviderDown     Ending = "provider_down"     // no model replied; a later call may work
	EndProviderRejected Ending = "provider_rejected" // this request alone, say for its length
	EndProviderSetup    Ending = "provider_setup"    // a bad key, an unknown model or a spent quota
	EndUnjudged         Ending = "unjudged"          // the judge gave no verdict that could be read
	EndAborted          Ending = "aborted"           // by a validator
	EndOutOfTime        Ending = "out_of_time"
	EndOverLimit        Ending = "over_limit" // on model calls, tokens, cost or the work of the rules
	EndCancelled        Ending = "cancelled"
	EndDisabled         Ending = "disabled"
	EndUnavailable      Ending = "unavailable" // no such intent, or its file does not load
	EndSetup            Ending = "setup"       // no model, no price, a missing validator or a wrong Go type
	EndPanic            Ending = "panic"
)

// Outcome returns the outcome of a call that ended so.
func (e Ending) Outcome() Outcome {
	switch e {
	case EndPassed:
		return Passed
	case EndReview:
		return Review
	default:
		return Failed
	}
}

// Hopeless reports whether every other call of the intent would end so too,
// until someone changes the set-up.
func (e Ending) Hopeless() bool {
	return e == EndProviderSetup || e == EndDisabled || e == EndUnavailable || e == EndSetup
}
