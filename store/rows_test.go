package store_test

import (
	"fmt"
	"testing"

	"github.com/intentd/intentd/internal/storetest"
)

func TestARestartBesideABrokenTable(t *testing.T) {
	const intent = `prompt: %s the apples in the basket.
tables: {stock: {file: _stock.csv, fields: {most: integer}}}
output: {fields: {count: integer}}
rules: [{name: small, rule: 'output.count <= tables.stock[0].most', message: Count again.}]
`
	storetest.Each(t, func(t *testing.T, location string) {
		r := startReplica(t, location, apples("Count", 10))
		want := func(most int) {
			t.Helper()
			if !r.accepts(most) || r.accepts(most+1) {
				t.Fatalf("it does not accept up to %d: %+v", most, r.Status())
			}
		}
		saveRows := func(text string) {
			r.write("_stock.csv", text)
			check(t, r.Reload())
		}
		saveRows("most\n3\n")
		r.save(fmt.Sprintf(intent, "Count"))
		first := r.call(1).Revision
		saveRows("most\n4\n")
		r.save(fmt.Sprintf(intent, "Tally"))
		saveRows("most\n5\n")
		for _, broken := range []string{"most\nmany\n", ""} {
			saveRows(broken)
			r.restart()
			want(5)
		}
		must(r.Rollback(t.Context(), "apples", first, ""))
		want(5)

		r.write("apples.yaml", unreadable)
		r.write("_stock.csv", "most\n6\n")
		r.restart()
		if want(6); r.call(1).Revision != first {
			t.Error("the rollback has ended")
		}
		// Three revisions have a file each, and only the last rows are kept.
		if texts := must(r.store.CountTexts(t.Context())); texts != 4 {
			t.Errorf("the store has %d texts", texts)
		}
	})
}
