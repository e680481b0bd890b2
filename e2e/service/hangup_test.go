//go:build unix

package service_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/intentd/intentd/e2e/internal/built"
)

// heldSite has a model that answers once hangUp has sent SIGHUP to a process that waits for it.
func heldSite(t *testing.T) (s *site, hangUp func(*exec.Cmd)) {
	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	s = newSite(t, func() { <-held })
	t.Cleanup(release)
	return s, func(process *exec.Cmd) {
		s.eventually("the call to reach the model", func() bool { return s.asked.Load() > 0 })
		s.must(process.Process.Signal(syscall.SIGHUP))
		release()
	}
}

// start runs a command that speaks on its standard output.
func (s *site) start(input string, args ...string) (*exec.Cmd, *bufio.Reader) {
	process := exec.CommandContext(s.Context(), built.Binary, args...)
	process.Dir, process.Env, process.Stdin = s.dir, s.env, strings.NewReader(input)
	printed, err := process.StdoutPipe()
	s.must(err)
	s.must(process.Start())
	return process, bufio.NewReader(printed)
}

func TestServeOutlivesSIGHUPAndFollowsItsLog(t *testing.T) {
	s, hangUp := heldSite(t)
	log := filepath.Join(s.dir, "calls.jsonl")
	server, first := s.serve("--log-calls", log), make(chan result, 1)
	s.must(os.Rename(log, log+".1"))
	go func() { first <- server.order(1) }()
	hangUp(server.process)
	for _, got := range []result{<-first, server.order(2)} {
		if !got.Success {
			t.Errorf("%+v", got)
		}
	}
	if calls, err := os.ReadFile(log); strings.Count(string(calls), "\n") != 2 {
		t.Errorf("the new log holds %s, %v", calls, err)
	}
}

func TestDevFinishesItsCallsAfterSIGHUP(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("under nohup, dev would rightly stay")
	}
	s, hangUp := heldSite(t)
	process, printed := s.start("", "dev", "--addr", "127.0.0.1:0")
	line, _ := printed.ReadString('\n')
	server, finished := &replica{site: s, url: regexp.MustCompile(`http://\S+`).FindString(line)}, make(chan result, 1)
	go func() { finished <- server.order(1) }()
	hangUp(process)
	if got := <-finished; !got.Success {
		t.Errorf("%+v", got)
	}
	s.must(process.Wait())
}

func TestMCPOutlivesSIGHUP(t *testing.T) {
	s, hangUp := heldSite(t)
	message := func(id int, method, params string) string {
		return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`+"\n", id, method, params)
	}
	process, printed := s.start(
		message(1, "initialize", `{"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}`)+
			message(2, "tools/call", `{"name": "sales_order", "arguments": {"email": "Two of A-7"}}`), "mcp")
	hangUp(process)
	if answers, _ := printed.ReadString(0); !strings.Contains(answers, "structuredContent") {
		t.Errorf("the agent got %s", answers)
	}
	s.must(process.Wait())
}
