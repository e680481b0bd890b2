package store_test

import (
	"bytes"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

func (d *desk) openQueue() *queue.Queue {
	q := must(queue.Open(d.store, d.catalog, queue.Config{Logger: slog.New(slog.DiscardHandler)}))
	d.Cleanup(func() { q.Close() })
	return q
}

func queuedOrder(email, key string) queue.Request {
	return queue.Request{Intent: "orders/take", Input: map[string]string{"email": email}, Context: map[string]int{"credit": 1000}, Caller: "shop", Key: key}
}

func TestAQueuedCallsResultIsKeptForADay(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d, ctx := openDesk(t, location, spec.Keeping{}), t.Context()
		q := d.openQueue()
		id := must(q.Submit(ctx, queuedOrder("A-7 2", "k")))
		check(t, d.store.Sweep(ctx, time.Now().Add(2*day)))
		call := must(d.store.Call(ctx, id))
		equal(t, "the call while it waits", []any{call.State, call.Intent, call.Caller, call.Result == nil}, []any{store.Queued, "orders/take", "shop", true})

		check(t, q.Start())
		must(q.Wait(ctx, id))
		check(t, d.store.Sweep(ctx, time.Now().Add(23*time.Hour)))
		call = must(d.store.Call(ctx, id))
		equal(t, "the call within the day", []any{call.State, call.ResultKept, string(call.Result.Value)}, []any{store.Done, true, `{"sku":"A-7","quantity":2}`})

		check(t, d.store.Sweep(ctx, time.Now().Add(25*time.Hour)))
		call = must(d.store.Call(ctx, id))
		equal(t, "the call after the day", []any{call.ResultKept, string(call.Result.Value), call.Summary.ModelCalls}, []any{false, "", 1})
		if must(q.Run(ctx, queuedOrder("A-7 2", "k"))).ID == id {
			t.Error("the key outlives the result")
		}
		var events int
		check(t, database.Of(d.store).Reader.QueryRowContext(ctx, "SELECT count(*) FROM intentd_events").Scan(&events))
		equal(t, "events that nobody took", events, 0)
	})
}

func TestQueuedContentLeavesTheDisk(t *testing.T) {
	location, ctx := storetest.SQLite(t), t.Context()
	d := openDesk(t, location, spec.Keeping{})
	q := d.openQueue()
	dropped, forgotten := must(q.Submit(ctx, queuedOrder("DROPPED-1 2", ""))), must(q.Submit(ctx, queuedOrder("FORGOTTEN-1 2", "")))
	done := must(q.Submit(ctx, queuedOrder("ASKED then ANSWERED-1 2", "PRIVATE-KEY")))
	check(t, d.store.Forget(ctx, dropped))
	check(t, q.Start())
	must(q.Wait(ctx, done))
	must(q.Wait(ctx, forgotten))
	check(t, d.store.Forget(ctx, forgotten))
	if _, err := d.store.Call(ctx, dropped); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a call that was forgotten while it waited gives %v", err)
	}
	files := onDisk(t, location)
	for text, want := range map[string]bool{"DROPPED": false, "FORGOTTEN": false, "ASKED": false, "PRIVATE-KEY": false, "ANSWERED-1": true} {
		equal(t, text, bytes.Contains(files, []byte(text)), want)
	}
}
