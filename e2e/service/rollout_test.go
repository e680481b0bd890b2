package service_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/internal/storetest"
)

// command runs intentd in the site's folder, and returns all that it printed.
func (s *site) command(args ...string) string {
	cmd := exec.CommandContext(s.Context(), built.Binary, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	output, _ := cmd.CombinedOutput()
	return string(output)
}

func (s *site) wantText(got string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			s.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

func (r *replica) status(path, body string) int {
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""]
	response, err := r.send(r.Context(), method, path, body)
	r.must(err)
	r.must(response.Body.Close())
	return response.StatusCode
}

func TestReplicasShareRollbacksAndTheLastGoodRevision(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := newSite(t, func() {})
		s.env = append(s.env, "INTENTD_STORE="+location)
		replicas := []*replica{s.serve(), s.serve()}
		awaitAll := func(what string, holds func(result) bool) {
			began := time.Now()
			for _, r := range replicas {
				s.eventually(what, func() bool { return holds(r.order(1)) })
			}
			t.Logf("%s reached every replica in %v", what, time.Since(began).Round(time.Millisecond))
		}
		good := replicas[0].order(1).Revision

		s.save("rules:\n", "rules:\n  - {name: single, rule: output.quantity == 1, message: One at a time.}\n")
		awaitAll("the new rule", func(got result) bool { return got.Revision != good })
		strict := replicas[0].order(1).Revision
		s.wantText(s.command("revisions", "sales/order", "--diff", good, strict), "+  - {name: single")
		s.wantText(s.command("revisions", "sales/order", "--show", strict), "One at a time.")
		s.wantText(s.command("rollback", "sales/ordr"), "did you mean `sales/order`")
		s.wantText(s.command("rollback", "sales/order"), "now gives all calls to "+good, "no longer run: single")
		awaitAll("the rollback", func(got result) bool { return got.Success })
		s.wantText(s.command("revisions", "sales/order"), strict+" was rolled back, and "+good+" serves", strict+"  rolled back")

		s.save("input.email.", "input.emial.")
		late := s.serve()
		if got := late.order(1); !got.Success || got.Revision != good || late.status("/readyz?strict", "") != http.StatusOK {
			t.Errorf("beside a broken file: %+v", got)
		}
		if status := s.serve("--store", "off").status("/readyz?strict", ""); status != http.StatusServiceUnavailable {
			t.Errorf("with no store, the start-up probe got %d", status)
		}

		replicas = append(replicas, late)
		s.wantText(s.command("promote", "sales/order"), "now gives all calls to "+strict)
		awaitAll("the promotion", func(got result) bool { return got.Revision == strict })
	})
}

// TestNoKillLosesACheck kills the service the moment that it shows an edit, or at any moment before.
func TestNoKillLosesACheck(t *testing.T) {
	s := newSite(t, func() {})
	s.env = append(s.env, "INTENTD_STORE="+storetest.SQLite(t))
	random := rand.New(rand.NewPCG(9, 14))
	save := func(limit int, extra string) {
		s.save("rules:\n", fmt.Sprintf("%srules:\n  - {name: few, rule: output.quantity <= %d, message: Fewer.}\n", extra, limit))
	}
	verify := func(r *replica, quantity int) int {
		reply, _ := json.Marshal(strings.Replace(answer, `"quantity":2`, fmt.Sprint(`"quantity":`, quantity), 1))
		return r.status("/v1/intents/sales/order/verify", fmt.Sprintf(`{"input": {"email": "Some of A-7"}, "reply": %s}`, reply))
	}
	shown := 100 // the lowest limit that the service was seen to hold
	save(shown, "")
	r := s.serve()
	for limit := shown - 1; limit > 85; limit-- {
		save(limit, "")
		off := random.IntN(4) == 0
		switch {
		case off:
			save(limit, "disabled: true\ncolour: blue\n")
			s.eventually("the off switch", func() bool { return verify(r, 1) == http.StatusServiceUnavailable })
		case random.IntN(2) == 0:
			s.eventually("the edit", func() bool { return verify(r, limit+1) == http.StatusUnprocessableEntity })
			shown = limit
		default:
			time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
		}
		s.must(r.process.Process.Kill())
		<-r.log
		if !off {
			s.must(os.WriteFile(s.file, []byte("prompt: [unclosed\n"), 0o600))
		}

		r = s.serve()
		if off {
			if status := verify(r, 1); status != http.StatusServiceUnavailable {
				t.Fatalf("switched off, it gave %d", status)
			}
			s.must(r.process.Process.Kill())
			<-r.log
			shown = limit
			save(shown, "")
			r = s.serve()
		}
		if within, beyond := verify(r, limit), verify(r, shown+1); within != http.StatusOK || beyond != http.StatusUnprocessableEntity {
			t.Fatalf("it had shown the limit %d, and now gives %d within and %d beyond", shown, within, beyond)
		}
	}
}
