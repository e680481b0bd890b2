package batch

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"
)

// measure returns the CPU time of a command that has ended, and holds it to the limit on memory.
func (b *bench) measure(what string, cmd *exec.Cmd, started time.Time) time.Duration {
	state := cmd.ProcessState
	cpu, peak := state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss>>10
	b.Logf("%s: %.1f s of CPU, %.1f s in all, at most %d MB", what, cpu.Seconds(), time.Since(started).Seconds(), peak)
	if peak >= 150 {
		b.Errorf("%s: want under 150 MB", what)
	}
	return cpu
}

func loadBench(t *testing.T) *bench {
	if os.Getenv("INTENTD_E2E_LOAD") != "1" {
		t.Skip("set INTENTD_E2E_LOAD=1 to run it; it takes minutes")
	}
	return newBench(t)
}

// The second row gets its reply last, so every other row has to wait to be written.
func TestAMillionRows(t *testing.T) {
	b := loadBench(t)
	run := func(what string, rows int) time.Duration {
		b.writeRows(rows)
		b.requests.Store(0)
		allAsked := make(chan struct{})
		b.onRequest.Store(new(func(_ *http.Request, n int, count int64) {
			if count == int64(rows) {
				close(allAsked)
			}
			if n == 2 {
				<-allAsked
			}
		}))
		cmd, started := b.batch("out.csv", "--overwrite"), time.Now()
		b.finish(cmd, rows)
		return b.measure(what, cmd, started)
	}
	if tenth, whole := run("100,000 rows", 100_000), run("1,000,000 rows", 1_000_000); whole > 14*tenth {
		t.Errorf("ten times the rows took %.1f times the CPU", whole.Seconds()/tenth.Seconds())
	}
}

func TestReplaySpeed(t *testing.T) {
	const calls = 100_000
	b := loadBench(t)
	b.writeRows(calls)
	b.finish(b.batch("out.csv", "--log-calls", "calls.jsonl"), calls)
	cmd, started := b.command("replay", "calls.jsonl"), time.Now()
	if output, err := cmd.CombinedOutput(); err != nil || !strings.HasPrefix(string(output), "Replayed 100000 of 100000 calls.") {
		t.Fatalf("%v\n%s", err, output)
	}
	if cpu := b.measure("a replay of 100,000 calls", cmd, started); calls/cpu.Seconds() < 20_000 {
		t.Error("want 20,000 calls a second")
	}
}

func TestEvaluating100000Rows(t *testing.T) {
	b, cpu := loadBench(t), make(map[string][]time.Duration)
	for _, rows := range []int{10_000, 100_000} {
		b.writeLabelled(rows)
		// A child's peak memory starts from its parent's, which has just held the whole workbook.
		debug.FreeOSMemory()
		b.must(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
		for _, extension := range []string{".csv", ".xlsx"} {
			output := fmt.Sprint(rows, extension)
			for _, flag := range []string{"--output", "--against"} {
				cmd, started := b.eval(extension, flag, output), time.Now()
				b.score(cmd, rows)
				cpu[extension+flag] = append(cpu[extension+flag], b.measure(flag+" "+output, cmd, started))
			}
		}
	}
	for what, took := range cpu {
		if took[1] > 14*took[0] {
			t.Errorf("%s: ten times the rows took %.1f times the CPU", what, took[1].Seconds()/took[0].Seconds())
		}
	}
	b.scoreThroughKills(".csv", 100_000)
	b.scoreThroughKills(".xlsx", 100_000)
}
