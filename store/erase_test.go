package store_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

const day = 24 * time.Hour

// onDisk returns all the files of an SQLite store. Another process reads them, since closing one here would drop SQLite's locks.
func onDisk(t *testing.T, location string) []byte {
	if _, err := exec.LookPath("cat"); err != nil {
		t.Skip("there is no cat")
	}
	files := must(filepath.Glob(location + "*"))
	slices.Reverse(files) // the log first, since a checkpoint may move its pages to the database meanwhile
	return must(exec.Command("cat", files...).Output())
}

func TestByDefaultOnlyHeldContentReachesTheDisk(t *testing.T) {
	location := storetest.SQLite(t)
	d := openDesk(t, location, spec.Keeping{})
	secretly := engine.WithFacts(map[string]int{"credit": 8675309})
	d.order("PRIVATE-1 2", secretly)
	d.order("PRIVATE-2? 13", secretly)      // a message quotes the first reply
	d.order("PRIVATE-3 86753090", secretly) // stopped
	d.order("PRIVATE-4 PRIVATE-5", secretly)
	d.order("PRIVATE-6 2", engine.WithFacts(map[string]string{"PRIVATE-7": "PRIVATE-8"}))
	d.catalog.Verify(t.Context(), "echo", map[string]string{"email": "PRIVATE-9"}, "PRIVATE-10")
	d.order("HELD-1 500")
	d.await(7)
	files := onDisk(t, location)
	for text, want := range map[string]bool{"PRIVATE": false, "WRONG-1": false, "8675309": false, "HELD-1": true, "7654321": true} {
		equal(t, text, bytes.Contains(files, []byte(text)), want)
	}
}

// Rows of many sizes are erased in no order, so that SQLite moves the others from page to page.
func TestForgottenContentIsGone(t *testing.T) {
	location := storetest.SQLite(t)
	d, random := openDesk(t, location, spec.Keeping{Content: spec.KeepAll}), rand.New(rand.NewPCG(1, 4))
	ids := make([]string, 120)
	secret := func(i int) string { return fmt.Sprintf("SECRET-%03d", i) }
	for i := range ids {
		ids[i] = d.order(strings.Repeat(secret(i)+" ", 1+random.IntN(1<<random.IntN(5))) + []string{"2", "500"}[i%2]).ID
	}
	for _, i := range random.Perm(len(ids)) {
		var value registry.Data
		check(t, value.UnmarshalJSON(fmt.Appendf(nil, "%q", strings.Repeat(secret(i), 1+random.IntN(40)))))
		must(d.store.GiveFeedback(t.Context(), ids[i], store.Feedback{Value: value}))
		if i%4 == 1 {
			must(d.store.Decide(t.Context(), nil, ids[i], store.Decision{Verdict: store.Approve, Note: secret(i)}))
		}
	}
	order := random.Perm(len(ids))
	for n, i := range order {
		check(t, d.store.Forget(t.Context(), ids[i]))
		if n%10 != 5 {
			continue
		}
		files := onDisk(t, location)
		for m, j := range order {
			if found := bytes.Contains(files, []byte(secret(j))); found != (m > n) {
				t.Fatalf("after %d are forgotten, %s is found: %v", n+1, secret(j), found)
			}
		}
	}
}

func TestForgetKeepsTheSummaryAndEndsTheReview(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		pending, approved := d.order("A-7 500").ID, d.order("A-7 500").ID
		must(d.decide(approved, store.Approve, ""))
		for id, status := range map[string]store.ReviewStatus{pending: store.Expired, approved: store.Approved} {
			check(t, d.store.Forget(t.Context(), id))
			call := d.call(id)
			equal(t, "call", fmt.Sprint(call.Review.Status, call.ContentKept, call.Input, call.Review.Value, call.Result.Held, call.Summary.FailedChecks),
				string(status)+"false null null <nil> [large-order]")
			_, err := d.decide(id, store.Approve, "")
			wantError(t, "a decision", err, store.ErrSettled)
		}
	})
}

func TestOldCallsAreRemovedAndTheirReviewsExpire(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d, now := openDesk(t, location, spec.Keeping{Days: 3}), time.Now()
		tagged := engine.WithTags(map[string]string{"customer": "OLD-TAG"})
		passed, held := d.order("A-7 2", tagged).ID, d.order("OLD-SKU 500", tagged).ID
		young := d.order("A-7 500", startedAt(now.Add(2*day))).ID

		check(t, d.store.Sweep(t.Context(), now.Add(3*day-time.Minute)))
		equal(t, "just in time", []bool{d.call(passed).Summary != nil, d.call(held).ContentKept}, []bool{true, true})

		check(t, d.store.Sweep(t.Context(), now.Add(4*day+time.Hour)))
		equal(t, "statuses", []store.ReviewStatus{d.call(held).Review.Status, d.call(young).Review.Status}, []store.ReviewStatus{store.Expired, store.Pending})
		equal(t, "content", d.call(held).ContentKept, false)
		equal(t, "listed", len(must(d.store.Calls(t.Context(), store.CallQuery{})).Calls), 1)
		equal(t, "summed", must(d.store.Stats(t.Context(), store.StatsQuery{})).Calls, 1)
		if _, err := os.Stat(location); err == nil {
			equal(t, "on disk", bytes.Contains(onDisk(t, location), []byte("OLD-")), false)
		}

		check(t, d.store.Sweep(t.Context(), now.Add(7*day)))
		_, err := d.store.Call(t.Context(), held)
		wantError(t, "the expired review", err, store.ErrNotFound)
	})
}

func TestOnlyAServiceThatIsToldToShortensTheKeeping(t *testing.T) {
	location := storetest.SQLite(t)
	d := openDesk(t, location, spec.Keeping{Days: 365})
	id := d.order("A-7 500", startedAt(time.Now().Add(-40*day))).ID

	visitor := must(store.OpenExisting(location))
	visitor.Start(spec.Keeping{Days: 1}, nil)
	time.Sleep(100 * time.Millisecond)
	check(t, visitor.Close())
	equal(t, "after a visit", d.call(id).Review.Status, store.Pending)

	check(t, d.store.Sweep(t.Context(), time.Now()))
	check(t, openDesk(t, location, spec.Keeping{}).store.Sweep(t.Context(), time.Now()))
	equal(t, "beside a process with no setting", d.call(id).Review.Status, store.Pending)

	openDesk(t, location, spec.Keeping{Days: 30})
	eventually(t, "the review expires", func() bool { return d.call(id).Review.Status == store.Expired })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until", what)
		}
	}
}

func TestTheFileStopsGrowing(t *testing.T) {
	location, now := storetest.SQLite(t), time.Now()
	d := openDesk(t, location, spec.Keeping{Days: 2})
	var sizes []int64
	for range 10 {
		for i := range 400 {
			now = now.Add(day / 400)
			report := engine.Report{ID: callid.New(now), Intent: "a", Ending: engine.EndStopped, Tags: map[string]string{"order": fmt.Sprint(i)}}
			check(t, d.store.Record(t.Context(), &engine.Record{Report: report}))
		}
		d.order(strings.Repeat("long ", 5000)+"A-7 500", startedAt(now))
		check(t, d.store.Sweep(t.Context(), now))
		sizes = append(sizes, must(os.Stat(location)).Size())
	}
	if sizes[9] > sizes[3]*11/10 || sizes[2] < sizes[0]*3/2 {
		t.Errorf("the sizes day by day are %v", sizes)
	}
}

func TestCallsAreKeptForThirtyDays(t *testing.T) {
	d := openDesk(t, storetest.SQLite(t), spec.Keeping{})
	id := d.order("A-7 500").ID
	for _, c := range []struct {
		after time.Duration
		want  store.ReviewStatus
	}{{29 * day, store.Pending}, {30 * day, store.Expired}} {
		check(t, d.store.Sweep(t.Context(), time.Now().Add(c.after)))
		equal(t, fmt.Sprint("after ", c.after), d.call(id).Review.Status, c.want)
	}
}
