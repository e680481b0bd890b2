package store_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

func TestCallsAreSummedUp(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		d.order("A-7 2")
		d.order("A-7? 13")
		d.order("A-7 500")
		d.order("A-7 50", engine.WithFacts(map[string]int{"credit": 10}))
		d.catalog.Run(t.Context(), "no-such-intent", nil)

		want := store.Figures{
			Calls: 4, Passed: 2, Held: 1, Failed: 1, FirstAttempt: 1, FirstAttemptRate: 0.25,
			Endings: map[engine.Ending]int64{engine.EndPassed: 2, engine.EndReview: 1, engine.EndStopped: 1},
			Checks: []store.CheckCount{
				{Check: "large-order", Failed: 1}, {Check: "odd-quantity", Warned: 1}, {Check: "sku-in-email", Failed: 1}, {Check: "within-credit", Failed: 1},
			},
			ModelCalls: 5, InputTokens: 500, OutputTokens: 50, CostUSD: new(0.001),
		}
		if diff := cmp.Diff(want, d.await(4).Figures, cmpopts.IgnoreTypes(store.Latency{})); diff != "" {
			t.Error(diff)
		}
	})
}

func TestReplicasMigrateAtOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				if s, err := store.Open(location); err != nil {
					t.Error(err)
				} else {
					s.Close()
				}
			})
		}
		all.Wait()
	})
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		check(t, must(store.Open(location)).Close())
		storetest.Exec(t, location, `INSERT INTO intentd_migrations (version_id, is_applied) VALUES (9999, true)`)
		before, _ := os.ReadFile(location)
		if _, err := store.Open(location); err == nil || !strings.Contains(err.Error(), "a newer intentd") {
			t.Errorf("error: %v", err)
		}
		if after, _ := os.ReadFile(location); !bytes.Equal(before, after) {
			t.Error("the file has changed")
		}
	})
}

func TestWhatIsNoStoreIsRefused(t *testing.T) {
	dir := t.TempDir()
	sheet, text := filepath.Join(dir, "orders.csv"), []byte(strings.Repeat("sku,quantity\n", 100))
	check(t, os.WriteFile(sheet, text, 0o600))
	for _, location := range []string{
		sheet, dir, filepath.Join(dir, "missing", "store.db"),
		"mysql://app:hunter2@127.0.0.1/db", "postgres://app:hunter2@127.0.0.1:1/db", "postgres://app:hunter2/x@127.0.0.1:1/db",
	} {
		if _, err := store.Open(location); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", location, err)
		}
	}
	if !bytes.Equal(must(os.ReadFile(sheet)), text) {
		t.Error("the file has changed")
	}
}

func TestTheFilesAreTheOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no such modes")
	}
	dir := filepath.Join(t.TempDir(), "odd ?#%20 name")
	check(t, os.Mkdir(dir, 0o755))
	openDesk(t, filepath.Join(dir, "store.db"), spec.Keeping{}).order("A-7 500")
	files := must(os.ReadDir(dir))
	if len(files) < 3 {
		t.Errorf("the files are %v", files)
	}
	for _, file := range files {
		if mode := must(file.Info()).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has the mode %v", file.Name(), mode)
		}
	}
}

func TestASlipInAServersAddressMakesNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{"host=db dbname=calls password=hunter2", "postgres:/app:hunter2@db/calls", "app:hunter2@db"} {
		for _, open := range []func(string) (*store.Store, error){store.Open, store.OpenExisting} {
			if _, err := open(location); err == nil || !strings.Contains(err.Error(), "Write it as postgres://") || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: %v", location, err)
			}
		}
	}
	equal(t, "files", len(must(os.ReadDir("."))), 0)
}

func TestAMissingSchemaIsNamed(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		if !strings.Contains(location, "search_path=") {
			t.Skip("only PostgreSQL has schemas")
		}
		if _, err := store.Open(strings.Replace(location, "search_path=", "search_path=no", 1)); err == nil || !strings.Contains(err.Error(), "CREATE SCHEMA") {
			t.Errorf("error: %v", err)
		}
	})
}
