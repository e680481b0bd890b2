package loader_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
)

func TestLookUps(t *testing.T) {
	const rows = "code,name,price,day,note\n007,Café Müller,1.50,2027-01-05,\n7,ＡＣＭＥ  Ltd,20,2027-01-05,x\n8,Twin,3,2027-01-06,\n9,twin,4,2027-01-07,\n"
	for from, want := range map[string]string{
		`t.find("name", " CAFÉ MÜLLER").code`:                                `"007"`,
		`t.find("name", "acme ltd")`:                                         `{"code":"7","name":"ＡＣＭＥ  Ltd","price":20,"day":"2027-01-05","note":"x"}`,
		`t.find("name", "Cafe Muller").code`:                                 `no value`,
		`t.find("note", "").code`:                                            `no value`,
		`t.find("name", output.missing).code`:                                `no value`,
		`t.find("name", "nobody").price * 2`:                                 `no value`,
		`t.find("price", 3 / 2).code`:                                        `"007"`,
		`t.find("code", "7").price`:                                          `20`,
		`t.find({"name": "TWIN", "day": date("2027-01-07")}).price`:          `4`,
		`t.find("day", timestamp("2027-01-06T09:00:00Z")).code`:              `"8"`,
		`t.find("name", "twin").code`:                                        "fits both line 4 and line 5. That is not the model's to repair: check the rows of the table `t`",
		`t.closest("name", "Cafe Miller", 1).map(r, r.code)`:                 `["007"]`,
		`t.closest("name", "zzz", 3)`:                                        `[]`,
		`t.closest("name", "a", 101)`:                                        `up to 100`,
		`t.filter(r, r.price > 2).sortBy(r, r.price).map(r, r.code)`:         `["8","9","7"]`,
		`[size(t), t[1].price, t.last().price, t.slice(2, 3)[0].price]`:      `[4,20,4,3]`,
		`["acme ltd", "x"].map(n, t.find("name", n)).map(r, has(r) ? 1 : 0)`: `[1,0]`,
	} {
		catalog := openFS(t, files{"_t.csv": rows, "x.yaml": `prompt: Read.
tables: {t: {file: _t.csv, fields: {price: number, day: date, 'note?': string}}}
let: {t: tables.t}
output: {fields: {'missing?': string, 'x?': {from: '` + from + `'}}}`})
		result := catalog.Verify(t.Context(), "x", "text", "{}")
		if want == "no value" && string(result.Value) == "{}" || string(result.Value) == `{"x":`+want+"}" {
			continue
		}
		if result.Ending != engine.EndMissingFact || !strings.Contains(result.FailureSummary, want) {
			t.Errorf("%s = %s, %s: %s", from, result.Value, result.Ending, result.FailureSummary)
		}
	}
}

const withStock = `model: test/good
prompt: Count the apples.
cache: 1h
tables: {stock: {file: _stock.csv, fields: {most: integer}}}
output:
  fields:
    count: integer
    most?: {from: 'tables.stock.find("fruit", "apples").most'}
rules: [{name: small, rule: output.count < 50, message: Count again.}]
`

func stockRows(most int) string {
	return fmt.Sprintf("fruit,most\npears,1\napples,%d\nplums,22\n", most)
}

func (s *stall) saveRows(text string) {
	s.t.Helper()
	s.files["_stock.csv"] = &fstest.MapFile{Data: []byte(text)}
	must(s.t, s.Reload())
}

func (s *stall) wantRows(most int, revision string) {
	s.t.Helper()
	if result := s.run(s.t.Context()); string(result.Value) != fmt.Sprintf(`{"count":3,"most":%d}`, most) || result.Revision != revision || result.TablesRevision == "" {
		s.t.Fatalf("want %d from %s, got %s from %s: %s", most, revision, result.Value, result.Revision, result.FailureSummary)
	}
}

func TestNewRowsHoldOnWhateverServes(t *testing.T) {
	s := openStall(t, 0)
	s.saveRows(stockRows(1))
	proven := s.save(withStock).Revision
	s.wantRows(1, proven)
	var kinds []loader.EventKind
	s.Subscribe(func(e loader.Event) { kinds = append(kinds, e.Kind) })
	s.saveRows(stockRows(2))
	s.wantRows(2, proven)
	if s.want(loader.StateLive, false); !slices.Equal(kinds, []loader.EventKind{loader.NewRows}) {
		t.Errorf("events: %v", kinds)
	}

	// The revision that stands by takes the call over, with the rows of today.
	s.save(strings.Replace(withStock, "test/good", "test/misspelt", 1))
	s.saveRows(stockRows(3))
	s.want(loader.StateTrial, false)
	s.wantRows(3, proven)

	_, err := s.Rollback(t.Context(), "apples", "", "")
	must(t, err)
	s.saveRows(stockRows(4))
	s.want(loader.StateRolledBack, false)
	s.wantRows(4, proven)

	s.save(broken)
	s.saveRows(stockRows(5))
	s.wantRows(5, proven)
	s.saveRows(stockRows(6) + "figs,many\n")
	s.wantRows(5, proven)

	// A revision that is long gone comes back with rows that it never saw, and goes on following them.
	s.save(apples)
	s.saveRows(stockRows(7))
	_, err = s.Rollback(t.Context(), "apples", proven, "")
	must(t, err)
	s.wantRows(7, proven)
	s.saveRows(stockRows(8))
	s.wantRows(8, proven)
}

func TestRowsThatFailATestAreRefused(t *testing.T) {
	s := openStall(t, 0)
	s.saveRows(stockRows(1))
	revision := s.save(withStock + "tests: [{input: a, replies: [{answer: {count: 1}}], expect: {that: has(output.most)}}]").Revision
	s.saveRows("fruit,most\npears,1\n")
	s.wantRows(1, revision)
	wantText(t, s.Status()[0].Problems, "has(output.most)")
}

// Cut at the end of a line, a table is a whole one with fewer rows, which only waiting can tell from a deletion.
func TestAHalfSavedTableNeverGoesLive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := files{"apples.yaml": withStock, "_stock.csv": stockRows(1000)}.fs()
		s := &stall{t: t, files: fsys}
		var err error
		s.Catalog, err = loader.OpenFS(fsys, loader.WithProvider("test", new(grocer)), loader.WithSettleTime(time.Second))
		must(t, err)
		revision, next := s.rollout().Revision, stockRows(2000)
		for cut := range len(next) {
			if !strings.Contains(next[max(0, cut-1):cut+1], "\n") {
				s.saveRows(next[:cut])
				s.wantRows(1000, revision)
			}
		}
		started := time.Now()
		if s.saveRows(next); time.Since(started) > 0 {
			t.Error("a whole table had to wait")
		}
		if s.saveRows("fruit,most\napples,5\n"); time.Since(started) < time.Second {
			t.Error("a table that lost rows did not wait")
		}
		s.wantRows(5, revision)
	})
}

func TestTheLogSaysHowToMendATable(t *testing.T) {
	log, fsys := make(logLines, 100), files{"apples.yaml": withStock, "_stock.csv": stockRows(1)}.fs()
	catalog, err := loader.OpenFS(fsys, loader.WithProvider("test", new(grocer)), loader.WithSettleTime(0), log.option())
	must(t, err)
	for len(log) > 0 {
		<-log
	}
	fsys["_stock.csv"].Data = []byte("fruit,most\napples,5")
	must(t, catalog.Reload())
	wantText(t, <-log, "looks half saved", "add a line break")
}

func TestChoicesFromATable(t *testing.T) {
	model := &script{replies: []string{`{"kind": "tea"}`}}
	fsys := files{"_kinds.csv": "name,margin\ntea,0.731\n", "x.yaml": `prompt: Read.
tables: {kinds: {file: _kinds.csv, model_may_see: name}}
output: {fields: {kind: {enum: '${tables.kinds.map(k, k.name)}'}}}`}.fs()
	catalog, err := loader.OpenFS(fsys, append(model.options(), loader.WithSettleTime(0))...)
	must(t, err)
	if result := catalog.Run(t.Context(), "x", "text"); !result.Success || !strings.Contains(model.sent[0], `["tea"]`) {
		t.Fatal(result.FailureSummary, model.sent)
	}
	fsys["_kinds.csv"].Data = []byte("name,margin\ncoffee,0.731\n")
	must(t, catalog.Reload())
	if result := catalog.Run(t.Context(), "x", "text"); result.Success || !strings.Contains(model.sent[1], `["coffee"]`) {
		t.Error(result.FailureSummary, model.sent)
	}
}
