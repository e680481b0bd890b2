package store_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

// orderUSD is what the clerk's one reply costs.
const orderUSD = 0.0002

// aWednesday is 23:30 in UTC, and already Thursday where it is.
var aWednesday = time.Date(2027, 2, 11, 1, 30, 0, 0, time.FixedZone("", 2*60*60))

func openBudgeted(t *testing.T, location string, budget spec.Budget, now time.Time) *desk {
	d := openDesk(t, location, spec.Keeping{})
	d.store.SetLedger(now, time.Minute)
	check(t, d.store.SetBudget("shop", budget))
	return d
}

// spend orders until the budget is spent.
func (d *desk) spend() (orders int, refusal *store.BudgetError) {
	for ; orders < 1000; orders++ {
		if err := d.store.CheckBudget(d.Context(), "shop"); errors.As(err, &refusal) {
			return orders, refusal
		} else if result := d.order("A-7 2", d.store.BillTo("shop")); err != nil || result.Ending != engine.EndPassed {
			d.Errorf("got %v and %s", err, result.Ending)
			break
		}
	}
	return orders, &store.BudgetError{}
}

func TestABudgetHoldsAcrossReplicasAndRestarts(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		const allowed, replicas, callersEach = 40, 3, 2
		budget := spec.Budget{USD: allowed * orderUSD, Per: spec.Day}
		var orders atomic.Int64
		var callers sync.WaitGroup
		var desks []*desk
		for range replicas {
			desks = append(desks, openBudgeted(t, location, budget, aWednesday))
		}
		for i := range replicas * callersEach {
			callers.Go(func() {
				made, _ := desks[i%replicas].spend()
				orders.Add(int64(made))
			})
		}
		callers.Wait()
		if made := orders.Load(); made < allowed || made >= allowed+replicas*callersEach {
			t.Errorf("%d calls were made on a budget for %d", made, allowed)
		}
		restarted := openBudgeted(t, location, budget, aWednesday)
		if made, _ := restarted.spend(); made > 0 {
			t.Errorf("a new process made %d more calls", made)
		}
		check(t, restarted.store.SetBudget("other", budget))
		check(t, restarted.store.CheckBudget(t.Context(), "other"))
	})
}

func TestABudgetStartsAgainWithItsPeriod(t *testing.T) {
	for period, want := range map[spec.Period]string{
		spec.Hour: "2027-02-11 00:00:00", spec.Day: "2027-02-11 00:00:00", spec.Week: "2027-02-15 00:00:00", spec.Month: "2027-03-01 00:00:00",
	} {
		d := openBudgeted(t, storetest.SQLite(t), spec.Budget{USD: 3 * orderUSD, Per: period}, aWednesday)
		made, refusal := d.spend()
		if until := refusal.Until.Format(time.DateTime); made != 3 || until != want {
			t.Errorf("per %s: %d calls, and none until %s", period, made, until)
		}
		for moment, want := range map[time.Duration]bool{-time.Second: false, 0: true} {
			d.store.SetLedger(refusal.Until.Add(moment), time.Minute)
			if err := d.store.CheckBudget(t.Context(), "shop"); (err == nil) != want {
				t.Errorf("per %s, %v from its end: got %v", period, moment, err)
			}
		}
	}
}

func TestANewBudgetCoversWhatWasSpentBeforeIt(t *testing.T) {
	location := storetest.SQLite(t)
	unlimited := openBudgeted(t, location, spec.Budget{}, aWednesday)
	unlimited.order("A-7 2", unlimited.store.BillTo("shop"))
	check(t, unlimited.store.Close())
	if made, _ := openBudgeted(t, location, spec.Budget{USD: 3 * orderUSD, Per: spec.Day}, aWednesday).spend(); made != 2 {
		t.Errorf("%d more calls were made, want 2", made)
	}
}

func TestACostThatCannotBeWrittenStopsCallsAndIsNotLost(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openBudgeted(t, location, spec.Budget{USD: 3 * orderUSD, Per: spec.Day}, aWednesday)
		storetest.Exec(t, location, `ALTER TABLE intentd_spend RENAME TO away`)
		storetest.Exec(t, location, `CREATE VIEW intentd_spend AS SELECT DISTINCT * FROM away`) // it can be read, but not written
		if result := d.order("A-7 2", d.store.BillTo("shop")); !result.Success {
			t.Errorf("the call under way ended as %s", result.Ending)
		}
		if err := d.store.CheckBudget(t.Context(), "shop"); err == nil {
			t.Error("the next call is allowed")
		}
		check(t, d.store.CheckBudget(t.Context(), "unlimited"))

		storetest.Exec(t, location, `DROP VIEW intentd_spend`)
		storetest.Exec(t, location, `ALTER TABLE away RENAME TO intentd_spend`)
		d.order("A-7 2") // SQLite's writer sees the new schema only once one of its statements has run
		for d.store.CheckBudget(t.Context(), "shop") != nil {
			time.Sleep(20 * time.Millisecond)
		}
		if made, _ := d.spend(); made != 2 {
			t.Errorf("%d more calls were made, want 2", made)
		}
	})
}
