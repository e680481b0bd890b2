package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/spec"
)

var errUnbilled = errors.New("what earlier calls cost could not be written")

// ledger holds the callers' budgets, and the costs that are not yet in the database.
type ledger struct {
	clock   atomic.Pointer[ledgerClock]
	budgets sync.Map // caller to spec.Budget
	failing atomic.Bool
	urgent  chan struct{}

	lock  sync.Mutex
	owed  map[string]int64 // nanodollars by caller
	tried chan struct{}    // closed once the write of what is owed now has been tried
}

type ledgerClock struct {
	now     func() time.Time
	timeout time.Duration // of each read and write, since calls wait for them
}

func (l *ledger) init() {
	l.clock.Store(&ledgerClock{time.Now, writeTimeout})
	l.urgent, l.owed, l.tried = make(chan struct{}, 1), map[string]int64{}, make(chan struct{})
}

// BudgetError is a caller that has spent its budget.
type BudgetError struct {
	Caller string
	Budget spec.Budget
	Until  time.Time // when the next period starts
}

func (e *BudgetError) Error() string {
	return fmt.Sprintf("`%s` has spent its budget of $%g for this %s, which starts again at %s",
		e.Caller, e.Budget.USD, e.Budget.Per, e.Until.Format("2006-01-02 15:04 MST"))
}

// SetBudget gives a caller a budget in this process, or none if it is the zero
// value. A server does that for its tokens.
func (s *Store) SetBudget(caller string, budget spec.Budget) error {
	switch start, _ := budget.Per.Around(time.Now()); {
	case budget == spec.Budget{}:
		s.ledger.budgets.Delete(caller)
	case start.IsZero() || budget.USD < 0 || math.IsNaN(budget.USD):
		return invalid("a budget needs an amount that is not below zero, and a period: hour, day, week or month")
	default:
		s.ledger.budgets.Store(caller, budget)
	}
	return nil
}

// CheckBudget returns nil if a caller may make a call, and a [*BudgetError] if
// its budget is spent. Any other error means that the store cannot tell.
func (s *Store) CheckBudget(ctx context.Context, caller string) error {
	set, has := s.ledger.budgets.Load(caller)
	if !has {
		return nil
	} else if s.ledger.failing.Load() {
		return errUnbilled
	}
	clock := s.ledger.clock.Load()
	ctx, cancel := context.WithTimeout(ctx, clock.timeout)
	defer cancel()
	budget := set.(spec.Budget)
	start, end := budget.Per.Around(clock.now())
	var spent int64
	err := s.db.Reader.QueryRowContext(ctx, `SELECT CAST(coalesce(sum(nanodollars), 0) AS BIGINT) FROM intentd_spend WHERE caller = $1 AND start >= $2`,
		storable(caller), start.Unix()).Scan(&spent)
	if err == nil && float64(spent) >= math.Round(budget.USD*1e9) {
		return &BudgetError{caller, budget, end}
	}
	return err
}

// BillTo is [engine.WithCaller] that also charges the caller what the call
// costs. Under a budget, the call needs prices for its models, and returns only
// once every process on the store can see the charge.
func (s *Store) BillTo(caller string) engine.Option {
	return func(o *engine.Options) {
		if o.Caller = caller; caller == "" {
			return
		}
		_, budgeted := s.ledger.budgets.Load(caller)
		o.NeedsCost = o.NeedsCost || budgeted
		o.Observers = append(o.Observers, engine.Observer{OnResult: func(_ context.Context, _ engine.Call, result engine.Result[json.RawMessage]) {
			if cost := result.CostUSD; cost != nil && *cost > 0 {
				s.charge(caller, *cost, budgeted)
			}
		}})
	}
}

// charge also counts callers with no budget, so that one that is set at noon covers the morning.
func (s *Store) charge(caller string, usd float64, wait bool) {
	const most = 1e6 // a provider's wild count of tokens must not overflow the sums
	l := &s.ledger
	l.lock.Lock()
	l.owed[storable(caller)] += int64(math.Round(min(usd, most) * 1e9))
	tried := l.tried
	l.lock.Unlock()
	if wait {
		signal(l.urgent)
		s.wait(tried, nil)
	}
}

// writeSpend gives the calls that end together one transaction.
func (s *Store) writeSpend() {
	l := &s.ledger
	for closed := false; !closed; {
		s.wait(l.urgent, time.After(time.Second))
		closed = s.closed.Err() != nil

		l.lock.Lock()
		owed, tried := l.owed, l.tried
		l.owed, l.tried = map[string]int64{}, make(chan struct{})
		l.lock.Unlock()

		// If only the reply to a commit was lost, this charges twice, which is the safe side of a budget.
		err := s.addSpend(owed)
		if err != nil {
			l.lock.Lock()
			for caller, amount := range owed {
				l.owed[caller] += amount
			}
			l.lock.Unlock()
		}
		if wasFailing := l.failing.Swap(err != nil); err != nil && !wasFailing {
			s.logger().Error("what calls cost is not reaching the store; callers with a budget are refused until it does", "error", err)
		}
		close(tried)
	}
}

func (s *Store) addSpend(owed map[string]int64) error {
	if len(owed) == 0 {
		return nil
	}
	clock := s.ledger.clock.Load()
	var rows [][]any
	for _, caller := range slices.Sorted(maps.Keys(owed)) { // replicas lock the rows in one order
		rows = append(rows, []any{caller, clock.now().Truncate(time.Hour).Unix(), owed[caller]})
	}
	ctx, cancel := context.WithTimeout(context.Background(), clock.timeout)
	defer cancel()
	return s.db.Write(ctx, func(tx *sql.Tx) error {
		return s.db.Insert(ctx, tx, `INSERT INTO intentd_spend VALUES %s ON CONFLICT (caller, start)
			DO UPDATE SET nanodollars = intentd_spend.nanodollars + excluded.nanodollars`, rows)
	})
}
