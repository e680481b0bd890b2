package store_test

import (
	"testing"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/storetest"
)

func TestStepsOutliveTheirFilesAndRollBack(t *testing.T) {
	const job = "steps: [{name: counted, run: count}]\noutput: {fields: {count: {from: steps.counted.count}}}\n"
	storetest.Each(t, func(t *testing.T, location string) {
		r := startReplica(t, location, apples("Count", 10))
		r.write("count.yaml", apples("Count", 10))
		r.save(job)
		first := r.call(1).Revision

		r.save(job + "rules: [{name: many, rule: output.count > 1, message: Too few.}]\n")
		r.wantEnding(engine.EndStopped)
		r.write("count.yaml", unreadable)
		r.restart()
		r.wantEnding(engine.EndStopped)

		must(r.Rollback(t.Context(), "apples", first, ""))
		r.write("count.yaml", "")
		r.restart()
		if got := r.call(1); !got.Success || got.Revision != first || len(got.Steps) != 1 {
			t.Errorf("after the rollback: %+v", got)
		}
	})
}
