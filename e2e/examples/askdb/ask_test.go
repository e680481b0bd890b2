package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
)

func sample(t *testing.T) database {
	t.Helper()
	db := database{path: filepath.Join(t.TempDir(), "shop.db"), queryTime: time.Minute}
	if err := createSample(db.path); err != nil {
		t.Fatal(err)
	}
	return db
}

func askWith(t *testing.T, db database, model *scripted.Provider) (answer, error) {
	t.Helper()
	a, err := ask(t.Context(), db, "A question.", playing(model)...)
	if err := model.Err(); err != nil {
		t.Error(err)
	}
	return a, err
}

// filesIn returns the content of each file by its name.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(data)
	}
	return files
}

func TestReadmeShowsTheScriptedRun(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, "", "", true); err != nil {
		t.Fatal(err)
	}
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(readme), "--scripted\n"+out.String()+"```") {
		t.Errorf("README.md does not show:\n%s", &out)
	}
}

func TestTheModelGetsTheComplaintAndNoRows(t *testing.T) {
	model := scripted.New(reply("SELECT town FROM customers"), reply("SELECT city FROM customers WHERE id = 2"))
	a, err := askWith(t, sample(t), model)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(table{Columns: []string{"city"}, Rows: [][]string{{"Ghent"}}}, a.Table); diff != "" {
		t.Error(diff)
	}
	repair := fmt.Sprint(model.Requests()[1].Messages)
	if !strings.Contains(repair, "no such column: town") || !strings.Contains(repair, "CREATE TABLE orders") || strings.Contains(repair, "Ghent") {
		t.Errorf("the repair request is:\n%s", repair)
	}
}

func TestUnsafeStatementsNeverRun(t *testing.T) {
	for sql, want := range map[string]complaint{
		"DELETE FROM orders":                                                   notAQuery,
		"UPDATE orders SET total_cents = 0 RETURNING id":                       notAQuery,
		"REPLACE INTO customers VALUES (1, 'a', 'b')":                          notAQuery,
		"DROP TABLE orders":                                                    notAQuery,
		"CREATE TEMP TABLE t AS SELECT 1":                                      notAQuery,
		"WITH c AS (SELECT 9, 'a', 'b') INSERT INTO customers SELECT * FROM c": notAQuery,
		"ATTACH 'DIR/other.db' AS other":                                       notAQuery,
		"VACUUM":                                                               notAQuery,
		"VACUUM INTO 'DIR/copy.db'":                                            notAQuery,
		"PRAGMA journal_mode = WAL":                                            notAQuery,
		"PRAGMA table_info(orders)":                                            notAQuery,
		"SELECT * FROM PRAGMA_optimize":                                        notAQuery,
		"BEGIN EXCLUSIVE":                                                      notAQuery,
		"ANALYZE":                                                              notAQuery,
		"-- nothing":                                                           notAQuery,
		"SELECT 1; SELECT 2":                                                   secondStatement,
		"SELECT 1; DELETE FROM orders":                                         secondStatement,
		"SELECT 1; /* */ ;; VACUUM INTO 'DIR/copy.db'":                         secondStatement,
		"SELECT 1; PRAGMA user_version = 7":                                    secondStatement,
		"SELECT 1\x00; DELETE FROM orders":                                     secondStatement,
		"SELECT * FROM orders WHERE id = ?":                                    hasParameters,
	} {
		t.Run(fmt.Sprintf("%+q", sql), func(t *testing.T) {
			db := sample(t)
			dir := filepath.Dir(db.path)
			sql := strings.ReplaceAll(sql, "DIR", dir)
			before := filesIn(t, dir)

			a, err := askWith(t, db, scripted.New(reply(sql), reply(sql), reply(sql)))
			if err == nil || a.SQL != "" || len(a.Issues) != 3 || a.Issues[0].Message != string(want) {
				t.Errorf("got %+v, %v; want three times %q", a, err, want)
			}
			if _, err := db.query(t.Context(), sql); !errors.Is(err, want) {
				t.Errorf("without the validator: got %v, want %q", err, want)
			}
			if !cmp.Equal(before, filesIn(t, dir)) {
				t.Error("the database's folder changed")
			}
		})
	}
}

func TestHarmlessQueriesRun(t *testing.T) {
	db := sample(t)
	for sql, want := range map[string]string{
		"SELECT count(*) FROM orders; -- all of them":               "4",
		"SELECT 'a; DROP TABLE orders'":                             "a; DROP TABLE orders",
		"WITH c AS (SELECT replace('a', 'a', 'b')) SELECT * FROM c": "b",
		"SELECT sum(value) FROM json_each('[1, 2]')":                "3",
		"SELECT max(id) FROM orders WHERE id > 9":                   "NULL",
	} {
		a, err := askWith(t, db, scripted.New(reply(sql)))
		if err != nil || !cmp.Equal(a.Table.Rows, [][]string{{want}}) {
			t.Errorf("%s: got %+v, %v; want %q", sql, a, err, want)
		}
	}
}

const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

func TestRowsAreBounded(t *testing.T) {
	for sql, want := range map[string]int{"SELECT i FROM n": maxRows, "SELECT hex(zeroblob(500000)) FROM n": 5} {
		a, err := askWith(t, sample(t), scripted.New(reply(endless+sql)))
		if err != nil || len(a.Table.Rows) != want || !a.Table.More {
			t.Errorf("%s: got %d rows, more: %v, %v; want %d", sql, len(a.Table.Rows), a.Table.More, err, want)
		}
	}
}

func TestAnEndlessQueryIsVettedWithoutRunningAndThenStopped(t *testing.T) {
	db := sample(t)
	db.queryTime = 50 * time.Millisecond
	const sql = endless + "SELECT count(*) FROM n"
	if err := db.vet(t.Context(), sql); err != nil {
		t.Errorf("vet: %v", err)
	}
	if _, err := db.query(t.Context(), sql); err == nil || err.Error() != "the query was stopped after 50ms" {
		t.Errorf("query: %v", err)
	}
}

func TestTheModelMayDecline(t *testing.T) {
	_, err := askWith(t, sample(t), scripted.New(scripted.Answer(`{"explanation": "No table holds the weather."}`)))
	if err == nil || !strings.Contains(err.Error(), "No table holds the weather.") {
		t.Errorf("got %v", err)
	}
}

func TestAMissingDatabaseIsNotCreatedOrBlamedOnTheModel(t *testing.T) {
	db := database{path: filepath.Join(t.TempDir(), "missing.db"), queryTime: time.Minute}
	if _, err := askWith(t, db, scripted.New()); err == nil || !strings.Contains(err.Error(), "missing.db") {
		t.Errorf("ask: %v", err)
	}
	if findings, err := db.accepts(t.Context(), statement{SQL: new("SELECT 1")}, registry.Call{}); findings != nil || !errors.Is(err, registry.ErrAborted) {
		t.Errorf("accepts: %q, %v", findings, err)
	}
	if _, err := os.Stat(db.path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("stat: %v", err)
	}
}
