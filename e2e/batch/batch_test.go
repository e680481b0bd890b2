// Package batch tests the built intentd on large batches, against a model on loopback.
package batch

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/internal/mockmodel"
)

const intent = `
prompt: Double <${input.n}>.
input: {fields: {n: integer}}
output: {fields: {twice: integer}}
rules: [{name: doubled, rule: output.twice == 2 * input.n, message: Double it.}]
limits: {attempts: 1, time: 1h}
`

// bench is a folder with an intent, and a model that doubles a number but errs on every hundredth.
type bench struct {
	*testing.T
	dir      string
	server   *httptest.Server
	requests atomic.Int64
	// onRequest may hold up the reply for row n. Count is the number of requests so far.
	onRequest atomic.Pointer[func(r *http.Request, n int, count int64)]
}

func TestMain(m *testing.M) { built.Main(m) }

func newBench(t *testing.T) *bench {
	b := &bench{T: t, dir: t.TempDir()}
	b.must(os.WriteFile(filepath.Join(b.dir, "double.yaml"), []byte(intent), 0o666))
	b.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, rest, _ := strings.Cut(string(body), "Double <")
		digits, _, _ := strings.Cut(rest, ">")
		n, _ := strconv.Atoi(digits)
		if count, hook := b.requests.Add(1), b.onRequest.Load(); hook != nil {
			(*hook)(r, n, count)
		}
		if n%100 == 0 {
			n = 0
		}
		w.Write(mockmodel.Completion(fmt.Sprintf(`{"twice": %d}`, 2*n)))
	}))
	t.Cleanup(b.server.Close)
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) writeRows(rows int) {
	file, err := os.Create(filepath.Join(b.dir, "in.csv"))
	b.must(err)
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "n,note")
	for n := 1; n <= rows; n++ {
		fmt.Fprintf(w, "%d,\"a note,\non row %[1]d\"\n", n)
	}
	b.must(w.Flush())
	b.must(file.Close())
}

func (b *bench) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), built.Binary, append(args, "--dir", ".")...)
	cmd.Dir = b.dir
	for name, value := range mockmodel.Env(b.server) {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (b *bench) batch(output string, flags ...string) *exec.Cmd {
	return b.command(append([]string{"batch", "double", "--input", "in.csv", "--output", output}, flags...)...)
}

// finish runs a batch to its end.
func (b *bench) finish(cmd *exec.Cmd, rows int) {
	b.Helper()
	output, _ := cmd.CombinedOutput()
	if want := fmt.Sprintf("\n%d passed, 0 held for review, %d failed", rows-rows/100, rows/100); !strings.Contains(string(output), want) {
		b.Fatalf("%s\nwant%s", output, want)
	}
}

var ownToEachRun = regexp.MustCompile(`"elapsed_ms":\d+|"id":"\w{32}"`)

func (b *bench) read(output string) []byte {
	data, err := os.ReadFile(filepath.Join(b.dir, output))
	b.must(err)
	return ownToEachRun.ReplaceAll(data, nil)
}

// kill starts a batch, and kills it a moment after the model has had that many more requests.
func (b *bench) kill(cmd *exec.Cmd, requests int64, moment time.Duration) {
	reached, at := make(chan struct{}), b.requests.Load()+requests
	b.onRequest.Store(new(func(_ *http.Request, _ int, count int64) {
		if count == at {
			close(reached)
		}
	}))
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	b.must(cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // the exit code is read below
	}()
	if requests == 0 {
		reached = make(chan struct{})
		close(reached)
	}
	select {
	case <-reached:
		time.Sleep(moment)
		_ = cmd.Process.Kill() // it may have just ended
		<-ended
	case <-ended:
	}
	if cmd.ProcessState.ExitCode() == 2 {
		b.Fatalf("the batch did not resume:\n%s", &output)
	}
}

func TestKilledAtRandomMoments(t *testing.T) {
	const rows, kills, mostPaidTwice = 10_000, 20, 16
	b := newBench(t)
	b.writeRows(rows)
	random := rand.New(rand.NewPCG(1, 2))
	for _, extension := range []string{".csv", ".jsonl"} {
		b.finish(b.batch("calm"+extension), rows)
		output, before := "killed"+extension, b.requests.Load()
		for i := range kills {
			if i%5 == 4 { // while it starts, and checks what the last run left
				b.kill(b.batch(output), 0, time.Duration(random.IntN(60))*time.Millisecond)
			} else {
				b.kill(b.batch(output), 1+random.Int64N(rows/kills*2), time.Duration(random.IntN(1000))*time.Microsecond)
			}
		}
		b.finish(b.batch(output), rows)
		twice := b.requests.Load() - before - rows
		t.Logf("%s: %d rows were paid for twice in %d kills", output, twice, kills)
		if twice < 0 || twice > kills*mostPaidTwice {
			t.Errorf("want at most %d for each kill", mostPaidTwice)
		}
		for range 5 {
			b.kill(b.batch(output, "--retry-failed"), 1+random.Int64N(60), time.Duration(random.IntN(40))*time.Millisecond)
		}
		b.finish(b.batch(output, "--retry-failed"), rows)
		if !bytes.Equal(b.read(output), b.read("calm"+extension)) {
			t.Errorf("%s differs from the output of an undisturbed run", output)
		}
	}
}

func TestKilledWhileRowsWaitBehindASlowOne(t *testing.T) {
	const rows = 2000
	b := newBench(t)
	b.writeRows(rows)
	cmd, asked := b.batch("out.csv"), make(chan struct{})
	b.onRequest.Store(new(func(r *http.Request, n int, count int64) {
		if count == rows {
			close(asked)
		}
		if n == 3 {
			<-r.Context().Done()
		}
	}))
	b.must(cmd.Start())
	<-asked
	b.must(cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
	b.onRequest.Store(nil)
	if b.finish(b.batch("out.csv"), rows); b.requests.Load() > rows+16 {
		t.Errorf("%d requests for %d rows", b.requests.Load(), rows)
	}
}
