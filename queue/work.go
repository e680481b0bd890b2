package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/riverqueue/river"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/requests"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/store"
)

const (
	// patience is the age up to which a call is put off, and not ended, for a fault that may pass.
	patience     = 24 * time.Hour
	longestPause = time.Minute
	// A model that was too slow may have been paid, so that is not tried for a whole day.
	slowTries = 3
	// Nor is a validator that is down, since the model is paid at each try. These take about three hours.
	abortedTries = 8
	// mostTries ends a call that takes its process down with it.
	mostTries = 10
	// roomBytes bounds the bodies that are being worked, as the server bounds those of requests.
	roomBytes = 32 << 20
)

// callJob holds no content, since River would keep that past the call's end.
type callJob struct {
	ID string `json:"id"`
}

func (callJob) Kind() string { return "intentd_call" }

// errTooSlow, unlike a snooze, makes River count a try.
var errTooSlow = errors.New("the call ran out of time")

func (q *Queue) work(ctx context.Context, job *river.Job[callJob]) error {
	defer q.jobs.hold(job.ID)()
	ctx = context.WithoutCancel(ctx) // the call has its own limit, and is finished at shutdown
	id := job.Args.ID
	accepted, _ := callid.Time(id)
	age := time.Since(accepted)
	pause := pauseAt(age, longestPause)

	row, err := q.row(ctx, id)
	switch {
	case errors.Is(err, sql.ErrNoRows), row.Done:
		return nil
	case err != nil, row.Running:
		return river.JobSnooze(pause)
	}
	revision, err := q.catalog.Lookup(row.Intent)
	if err != nil && age < patience {
		q.warnOfWait(&row, "this process does not have the intent, or it does not load; `intentd check` says why")
		return river.JobSnooze(pause) // for a process that has the intent and its validators
	}
	err = q.checkBudget(ctx, row.Caller)
	spent, _ := errors.AsType[*store.BudgetError](err)
	if spent != nil && age < patience {
		return river.JobSnooze(max(0, min(time.Until(spent.Until), pauseAt(age, 10*longestPause)))) // the budget may be raised sooner
	} else if spent == nil && err != nil {
		return river.JobSnooze(pause)
	}

	weight := min(row.BodyBytes, roomBytes)
	if q.room.Acquire(q.draining, weight) != nil {
		return river.JobSnooze(0)
	}
	defer q.room.Release(weight)
	request, err := q.start(ctx, &row)
	if err != nil {
		return river.JobSnooze(pause)
	}
	defer q.calls.hold(id)()

	var made try
	giveUp := func(ending engine.Ending, check, message string) {
		q.logger.Error("a queued call is given up", "call", id, "intent", row.Intent, "reason", message)
		loop.Of(revision).GiveUp(ctx, ending, check, message, made.under(id), engine.WithCaller(row.Caller), engine.WithTags(request.Tags))
	}
	switch {
	case revision != nil && spent != nil:
		giveUp(engine.EndOverLimit, engine.CheckCost, "The call waited a day for its token's budget, which is still spent. Raise the budget, or send the call again later.")
	case revision != nil && job.Attempt > mostTries:
		giveUp(engine.EndPanic, engine.CheckPanic, fmt.Sprintf("The call was started %d times, and each time its process ended or its result could not be stored. A developer should look into why.", mostTries))
	case revision != nil && age < patience && outgrown(revision, request):
		q.warnOfWait(&row, "an edit to `input` or `context` turns down requests that were already accepted; undo it, or roll it back, until they are done")
		return q.putOff(ctx, id, river.JobSnooze(pause))
	default:
		report := q.ask(ctx, request, made.under(id), engine.At(accepted)).Report
		if later := verdict(ctx, job, &report, request.Timeout > 0, pause, patience-age); later != nil {
			q.warnOfWait(&row, "its last try ended as "+string(report.Ending))
			return q.putOff(ctx, id, later)
		}
	}
	// To wait for the store is cheaper than to ask the model again.
	if err := q.finish(ctx, made.record, 10*time.Minute); err != nil && !errors.Is(err, requests.ErrTaken) {
		return q.putOff(ctx, id, err)
	}
	return nil
}

// outgrown reports whether an edit has made bad input of a request that was accepted. Such a call
// waits: the revision that accepted it could run it, but would miss any check that came with the edit.
func outgrown(live *loader.Revision, r *Request) bool {
	_, _, refusal := loop.Of(live).Admit(r.Input, engine.WithFacts(r.Context))
	return refusal != nil && refusal.Ending == engine.EndBadInput
}

func (q *Queue) warnOfWait(row *requests.Row, reason string) {
	q.waitWarnings.Do(func() {
		q.logger.Warn("a queued call has to wait, and is tried again", "call", row.ID, "intent", row.Intent, "reason", reason)
	})
}

// verdict returns what to tell River if the call is worth another try, and nil if this is its result.
func verdict(ctx context.Context, job *river.Job[callJob], report *engine.Report, hasTimeout bool, pause, left time.Duration) error {
	fault, _ := errors.AsType[*provider.Error](report.Cause)
	outOfTime := report.Ending == engine.EndOutOfTime
	switch {
	case left <= 0:
		return nil
	case report.Ending == engine.EndProviderDown,
		outOfTime && fault != nil && (fault.Status != 0 || fault.Fault == provider.Busy): // its time went on being refused, or on waiting its turn
		return river.JobSnooze(min(max(pause, time.Duration(report.RetryAfterMS)*time.Millisecond), left))
	case outOfTime && !hasTimeout && job.Attempt < slowTries:
		return errTooSlow
	case report.Ending == engine.EndAborted:
		return afterAbort(ctx, job, left)
	default:
		return nil
	}
}

// afterAbort keeps its own count of tries, since River's is for those that follow within seconds.
func afterAbort(ctx context.Context, job *river.Job[callJob], left time.Duration) error {
	var past struct {
		Aborts int `json:"aborts"`
	}
	if jsonv2.Unmarshal(job.Metadata, &past) != nil || past.Aborts+1 >= abortedTries || river.MetadataSet(ctx, "aborts", past.Aborts+1) != nil {
		return nil //nolint:nilerr // tries that cannot be counted must not go on
	}
	return river.JobSnooze(min(2*time.Second<<(2*past.Aborts), left))
}

// start makes a call this process's own.
func (q *Queue) start(ctx context.Context, row *requests.Row) (*Request, error) {
	ctx, cancel := briefly(ctx, int(row.BodyBytes))
	defer cancel()
	encoded, err := requests.Start(ctx, q.db, row.ID)
	if err != nil {
		return nil, err
	}
	var b body
	err = jsonv2.Unmarshal(encoded, &b)
	return &Request{Intent: row.Intent, Caller: row.Caller, Input: b.Input, Context: b.Context, Tags: b.Tags, Judge: b.Judge, Timeout: time.Duration(b.Timeout), Reply: b.Reply}, err
}

func (q *Queue) putOff(ctx context.Context, id string, verdict error) error {
	ctx, cancel := briefly(ctx, 0)
	defer cancel()
	_ = requests.Release(ctx, q.db, id) // or else its lease runs out
	return verdict
}
