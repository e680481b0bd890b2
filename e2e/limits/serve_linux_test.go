package limits

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/internal/mockmodel"
)

// route is a way to send an input, which goes between before and after.
type route struct{ name, path, before, after, passed string }

var routes = []route{
	{"run", "/v1/intents/it/run", `{"input":`, `}`, `"success":true`},
	{"verify", "/v1/intents/it/verify", `{"reply":"[]","input":`, `}`, `"success":true`},
	{"mcp", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"it","arguments":{"input":`, `}}}`, `"structuredContent"`},
	{"playground", "/playground/run", fmt.Sprintf(`{"path":"it.yaml","text":%q,"source":"model","input":`, anyAnswer), `}`, `\"success\":true`},
}

func TestLargeBodies(t *testing.T) {
	tooLarge, largest := padded(62*mib, "[", "0,", "0]"), padded(32*mib, "[", "0,", "0]")
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			url := dev(t)
			if statuses := r.flood(t, url, 2, tooLarge); statuses[413] != 2 {
				t.Errorf("past the limit: %v", statuses)
			}
			for _, input := range []string{largest, padded(32*mib, `"`, "a", `"`)} {
				statuses := r.flood(t, url, 12, input)
				if t.Log(statuses); statuses[503] == 0 || statuses[200] == 0 {
					t.Errorf("want some answered and some refused: %v", statuses)
				}
			}
		})
	}
}

func TestHeaviestBody(t *testing.T) {
	url, largest := dev(t), padded(32*mib-16, "[", "0,", "0]")
	for r, input := range map[route]string{
		routes[0]: largest + `,"context":` + largest,
		{"reply", routes[1].path, `{"reply":"` + padded(16*mib, "[", "0,", "0]") + `","input":`, `}`, routes[1].passed}: largest,
	} {
		for range 2 { // the second meets the garbage of the first
			if statuses := r.flood(t, url, 3, input); statuses[200] == 0 {
				t.Errorf("%s: %v", r.name, statuses)
			}
		}
	}
}

// flood sends an input many times at once, and counts the statuses.
func (r route) flood(t *testing.T, url string, times int, input string) map[int]int {
	body, statuses := r.before+input+r.after, map[int]int{}
	wanted := map[int]string{200: r.passed, 413: "limit of 32 MiB", 503: "at its limit of"}
	var lock sync.Mutex
	var group sync.WaitGroup
	for range times {
		group.Go(func() {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url+r.path, strings.NewReader(body))
			request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			text, err := io.ReadAll(response.Body)
			if want, known := wanted[response.StatusCode]; err != nil || !known || !strings.Contains(string(text), want) {
				t.Errorf("%s, %v: %.500s", response.Status, err, text)
			}
			lock.Lock()
			defer lock.Unlock()
			statuses[response.StatusCode]++
		})
	}
	group.Wait()
	return statuses
}

// dev serves the API and the playground under the memory cap, and must live until the test ends.
func dev(t *testing.T) (url string) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Write(mockmodel.Completion("[]"))
	}))
	t.Cleanup(model.Close)
	command := capped(t, "dev --addr 127.0.0.1:0 --log-calls /dev/null")
	if err := os.WriteFile(filepath.Join(command.Dir, "it.yaml"), []byte(anyAnswer), 0o666); err != nil {
		t.Fatal(err)
	}
	for name, value := range mockmodel.Env(model) {
		command.Env = append(command.Env, name+"="+value)
	}
	var log strings.Builder
	command.Stderr, command.Cancel = &log, func() error { return command.Process.Signal(syscall.SIGTERM) }
	printed, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Wait()
		state := command.ProcessState
		t.Logf("%v of CPU, and %d MiB at the peak", state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss>>10)
		if !state.Success() {
			t.Errorf("%v: %.3000s", state, &log)
		}
	})
	line, _ := bufio.NewReader(printed).ReadString('\n')
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

// capped is the binary with those arguments, in an empty folder of intents and under the memory cap.
func capped(t *testing.T, arguments string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf(`ulimit -d %d && exec "$0" %s --dir .`, memoryCapKiB, arguments), built.Binary)
	command.Dir, command.Env = t.TempDir(), []string{}
	return command
}
