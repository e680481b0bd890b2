package store_test

import (
	"database/sql"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

// whileLocked keeps every other writer out.
func whileLocked(t *testing.T, location string, during func()) {
	db := must(database.Open(location))
	defer db.Close()
	check(t, db.Write(t.Context(), func(tx *sql.Tx) error {
		if db.Postgres {
			must(tx.Exec(`LOCK TABLE intentd_calls`))
		}
		during()
		return nil
	}))
}

func TestCallsGoOnWhileTheStoreIsLocked(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		d.store.SetPatience(time.Millisecond)
		var held string
		whileLocked(t, location, func() {
			passed, result := d.order("A-7 2"), d.order("A-7 500")
			held = result.ID
			equal(t, "outcomes", []engine.Outcome{passed.Outcome, result.Outcome}, []engine.Outcome{engine.Passed, engine.Review})
			equal(t, "warnings", []bool{len(passed.Warnings) > 0, strings.Contains(strings.Join(result.Warnings, ""), "not confirmed")}, []bool{false, true})
		})
		d.await(2)
		equal(t, "review", d.call(held).Review.Status, store.Pending)
	})
}

func TestAFullStoreLosesOnlyWhatCannotWait(t *testing.T) {
	d := openDesk(t, storetest.SQLite(t), spec.Keeping{})
	d.store.SetBufferLimit(300)
	writer := database.Of(d.store).Writer
	must(writer.Exec(`PRAGMA max_page_count = 1`)) // which SQLite raises to the present size
	var sent int64
	send := func() {
		for range 100 {
			_ = d.store.Record(t.Context(), &engine.Record{Report: engine.Report{ID: callid.New(time.Now()), Intent: "a"}})
			sent++
		}
	}
	eventually(t, "calls are lost", func() bool {
		send()
		return d.store.Health().Failing && d.store.Health().Lost > 0
	})
	d.store.SetPatience(time.Millisecond)
	held := d.order("A-7 500").ID // it has room of its own

	must(writer.Exec(`PRAGMA max_page_count = 1000000`))
	d.await(sent + 1 - d.store.Health().Lost)
	eventually(t, "the store is well", func() bool { return !d.store.Health().Failing })
	equal(t, "review", d.call(held).Review.Status, store.Pending)
}

func TestCloseWritesWhatIsWaiting(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		for range 20 {
			d.order("A-7 2")
		}
		check(t, d.store.Close())
		equal(t, "after it", []bool{d.order("A-7 2").Success, len(d.order("A-7 500").Warnings) > 0}, []bool{true, true})
		equal(t, "calls", must(openDesk(t, location, spec.Keeping{}).store.Stats(t.Context(), store.StatsQuery{})).Calls, 20)
	})
}

// To the writer, this is a commit that worked and whose reply was lost.
func TestABatchThatIsAlreadyThereIsNotCountedAgain(t *testing.T) {
	d := openDesk(t, storetest.SQLite(t), spec.Keeping{})
	record := &engine.Record{Report: engine.Report{ID: callid.New(time.Now()), Intent: "a"}}
	check(t, d.store.Record(t.Context(), record))
	d.await(1)
	writer := database.Of(d.store).Writer
	must(writer.Exec(`PRAGMA query_only = true`))
	check(t, d.store.Record(t.Context(), record))
	eventually(t, "the write fails", func() bool { return d.store.Health().Failing })
	must(writer.Exec(`PRAGMA query_only = false`))
	eventually(t, "the store is well", func() bool { return !d.store.Health().Failing })
	d.await(1)
}
