package batch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
)

const (
	publishEvery = 200 * time.Millisecond
	// outageRows is how many rows in a row may get no reply before the provider counts as down.
	outageRows = 50
)

// runner is one run of a batch. A worker writes its row to the journal before
// it takes another, so a kill loses only the calls under way.
type runner struct {
	job     *Job
	input   *input
	store   *store
	started time.Time
	cancel  context.CancelFunc // ends the calls under way

	mu          sync.Mutex
	rowEnded    sync.Cond
	due, ran    int
	underWay    int
	before      Spending // in earlier runs
	spent       Spending // in this one
	paidRows    int
	lastReply   time.Time
	noReply     string
	lastFailure *engine.Report // of a row that got no reply
	waiting     int
	unanswered  int  // rows in a row
	stopped     Stop // why no more rows start
	err         error
}

func newRunner(s *store, elsewhere Spending) *runner {
	r := &runner{job: s.job, input: s.input, store: s, started: time.Now(), before: s.journal.tally.Spending}
	r.before.Add(elsewhere)
	r.rowEnded.L = &r.mu
	return r
}

func (r *runner) run(ctx context.Context) (Status, error) {
	if err := r.countDue(); err != nil {
		return Status{}, err
	}
	if r.job.OnStart != nil {
		r.job.OnStart(r.input.plan(r.due))
	}
	ctx, r.cancel = context.WithCancel(ctx)
	defer r.cancel()

	var workers, reporter sync.WaitGroup
	rows := make(chan row)
	for range min(r.job.Concurrency, r.due) {
		workers.Go(func() {
			for row := range rows {
				r.do(ctx, row)
			}
		})
	}
	reporter.Go(func() { r.report(ctx) })
	r.fail(r.feed(ctx, rows))
	close(rows)
	workers.Wait()
	r.cancel()
	reporter.Wait()

	status := r.status()
	if r.store.isSuperseding() && !r.store.journal.hasPaidRows() && r.lastFailure != nil { // failures that no model had a part in replace nothing
		status.Left, r.stopped = status.Rows, Stop{CannotCall, "no row got a reply. " + r.lastFailure.FailureSummary, r.lastFailure}
	}
	if status.Left > 0 {
		r.stop(Stop{Reason: Interrupted, Message: "interrupted"})
		status.Stopped = r.stopped
	}
	status.Untouched = r.store.mustKeepOutput()
	if err := r.store.settle(status.Left == 0 && r.err == nil); r.err == nil {
		r.err = err
	}
	return status, r.err
}

func (r *runner) countDue() error {
	if r.store.journal.filled == 0 {
		r.due = r.input.rows
		return nil
	}
	for row := 1; row <= r.input.rows; row++ {
		if due, err := r.store.journal.isDue(row, r.job.RetryFailed); err != nil {
			return err
		} else if due {
			r.due++
		}
	}
	return nil
}

func (r *runner) feed(ctx context.Context, rows chan<- row) error {
	for row, err := range r.input.each {
		if err != nil || ctx.Err() != nil {
			return err
		}
		if due, err := r.store.journal.isDue(row.Number, r.job.RetryFailed); err != nil {
			return err
		} else if !due {
			continue
		}
		if !r.admit() {
			break
		}
		rows <- row
	}
	return nil
}

// admit waits until another row may start, and reports false if none will.
// Each row under way is expected to spend what the average row has.
func (r *runner) admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	hasBudget := r.job.MaxTokens > 0 || r.job.MaxCostUSD > 0
	for r.underWay > 0 && (r.underWay >= r.job.Concurrency || hasBudget && (r.paidRows == 0 || r.budgetSpentAfter(r.underWay).Reason != "")) {
		r.rowEnded.Wait()
	}
	if r.stopped.Reason == "" {
		r.stopped = r.budgetSpentAfter(0)
	}
	if r.stopped.Reason != "" {
		return false
	}
	r.underWay++
	return true
}

func (r *runner) budgetSpentAfter(moreRows int) Stop {
	growth := 1 + float64(moreRows)/float64(max(r.paidRows, 1))
	if limit := r.job.MaxTokens; limit > 0 && float64(r.before.Tokens)+float64(r.spent.Tokens)*growth >= float64(limit) {
		return Stop{Reason: TokensSpent, Message: fmt.Sprintf("the budget of %d tokens is spent", limit)}
	}
	if limit := r.job.MaxCostUSD; limit > 0 && r.before.CostUSD+r.spent.CostUSD*growth >= limit {
		return Stop{Reason: CostSpent, Message: fmt.Sprintf("the budget of $%g is spent", limit)}
	}
	return Stop{}
}

func (r *runner) do(ctx context.Context, row row) {
	c, entry := row.read(), new(record)
	var result loop.Result
	var err error
	done := r.job.skips(row, c)
	if !done {
		result, done = r.call(ctx, c)
		if entry.Spent = spendingOf(result.Report); done {
			entry.Outcome, entry.Key, entry.Checks, entry.Warned = result.Outcome, c.key(), checksOf(result.Issues), checksOf(result.WarnIssues)
			entry.Answer, err = r.job.answerOf(ctx, c, result)
		}
	}
	if done && err == nil {
		entry.Row, entry.Text = row.Number, r.store.render(row, c, entry)
	}
	if entry.Row > 0 || entry.Spent != (Spending{}) {
		err = errors.Join(err, r.store.journal.append(entry))
	}
	r.fail(err)
	r.ended(entry, result.Report)
}

// call reports false if its result is no fault of the row, which is then left for the next run.
func (r *runner) call(ctx context.Context, c call) (result loop.Result, done bool) {
	if len(c.issues) > 0 {
		return loop.Of(r.job.Revision).Refuse(c.issues, r.job.Options...), true
	}
	result, limited := r.callPatiently(ctx, c)
	switch {
	case result.Outcome == engine.Failed && ctx.Err() != nil:
		return result, false
	case result.Ending.Hopeless(), result.Ending == engine.EndAborted:
		r.stop(Stop{CannotCall, result.Issues[len(result.Issues)-1].Message, new(result.Report)})
	case limited:
		r.stop(Stop{RateLimited, "the provider still turns calls away", new(result.Report)})
	default:
		return result, true
	}
	r.cancel()
	return result, false
}

func (r *runner) ended(entry *record, report engine.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.rowEnded.Signal()
	r.underWay--
	r.spent.Add(entry.Spent)
	if entry.Row == 0 {
		return
	}
	if isUnanswered(report) {
		r.noReply = report.FailureSummary
	}
	if r.ran++; report.ModelCalls > 0 {
		r.paidRows, r.unanswered, r.lastReply = r.paidRows+1, 0, time.Now()
	} else if entry.Outcome == engine.Failed {
		r.lastFailure = new(report)
	}
	if report.ModelCalls == 0 && (report.Ending == engine.EndProviderDown || isUnanswered(report) && r.store.isSuperseding()) {
		if r.unanswered++; r.unanswered >= outageRows && r.stopped.Reason == "" {
			r.stopped = Stop{Outage, fmt.Sprintf("%d rows in a row got no reply", outageRows), new(report)}
		}
	}
}

// stop lets no more rows start. The first reason stands.
func (r *runner) stop(reason Stop) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped.Reason == "" {
		r.stopped = reason
	}
}

// fail ends the run if a file could not be read or written.
func (r *runner) fail(err error) {
	if err == nil {
		return
	}
	r.cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
}

func (r *runner) report(ctx context.Context) {
	for ticks := time.Tick(publishEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if r.fail(r.store.publish()); r.job.OnProgress != nil {
			r.job.OnProgress(r.status())
		}
	}
}

func (r *runner) status() Status {
	tally, _ := r.store.journal.totals()
	r.mu.Lock()
	defer r.mu.Unlock()
	return Status{Rows: r.input.rows, Tally: tally, Ran: r.ran, Left: r.due - r.ran, Waiting: r.waiting, NoReply: r.noReply, Elapsed: time.Since(r.started)}
}
