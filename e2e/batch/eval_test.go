package batch

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// writeLabelled writes the same rows as CSV and as a workbook. Every seventh label is one that the model does not give.
func (b *bench) writeLabelled(rows int) {
	text, book := []byte("n,note,expect.twice\n"), excelize.NewFile()
	b.must(book.SetSheetRow("Sheet1", "A1", &[]any{"n", "note", "expect.twice"}))
	for n := 1; n <= rows; n++ {
		note, label := fmt.Sprintf("A note of some length on row %d that no other row has", n), 2*n+1-min(n%7, 1)
		text = fmt.Appendf(text, "%d,%s,%d\n", n, note, label)
		b.must(book.SetSheetRow("Sheet1", fmt.Sprint("A", n+1), &[]any{n, note, label}))
	}
	b.must(os.WriteFile(filepath.Join(b.dir, "in.csv"), text, 0o666))
	b.must(book.SaveAs(filepath.Join(b.dir, "in.xlsx")))
}

func (b *bench) eval(extension string, flags ...string) *exec.Cmd {
	return b.command(append([]string{"eval", "double", "--json", "--data", "in" + extension}, flags...)...)
}

// score runs an evaluation of those rows to its end.
func (b *bench) score(cmd *exec.Cmd, rows int) {
	b.Helper()
	var problems strings.Builder
	cmd.Stderr = &problems
	printed, err := cmd.Output()
	type figures struct{ Rows, Right, Wrong, Failed int }
	got, want := figures{}, figures{Rows: rows, Wrong: rows/7 - rows/700, Failed: rows / 100}
	if want.Right = rows - want.Wrong - want.Failed; err != nil || json.Unmarshal(printed, &got) != nil || got != want {
		b.Fatalf("got %+v, want %+v (%v)\n%s", got, want, err, &problems)
	}
}

func (b *bench) scoreThroughKills(extension string, rows int) {
	const kills, mostPaidTwice = 3, 16
	before := b.requests.Load()
	for i := range kills {
		b.kill(b.eval(extension, "--output", "killed"+extension), int64(rows/kills), time.Duration(i)*time.Millisecond)
	}
	b.score(b.eval(extension, "--output", "killed"+extension), rows)
	twice := b.requests.Load() - before - int64(rows)
	if b.Logf("%s: %d rows were paid for twice in %d kills", extension, twice, kills); twice < 0 || twice > kills*mostPaidTwice {
		b.Errorf("want at most %d for each kill", mostPaidTwice)
	}
}

func TestAKilledEvaluationGoesOn(t *testing.T) {
	const rows = 1500
	b := newBench(t)
	b.writeLabelled(rows)
	for _, extension := range []string{".csv", ".xlsx"} {
		b.scoreThroughKills(extension, rows)
	}
}
