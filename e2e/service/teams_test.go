package service_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/intentd/intentd/internal/storetest"
)

func TestReplicasShareABudgetAndFollowItsToken(t *testing.T) {
	const prices = "prices: {openai/mock: {input: 10000, output: 0}}\n" // a dollar a call
	const allowed, callers = 30, 6
	storetest.Each(t, func(t *testing.T, location string) {
		s := newSite(t, func() {})
		s.env = append(s.env, "INTENTD_TOKENS=", "INTENTD_STORE="+location)
		write := func(name, text string) { s.must(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600)) }
		write("secret", token)
		write("intentd.yaml", prices+"tokens: [{name: shop, token_file: secret, intents: sales/*, budget: {usd: 30, per: month}}]")

		replicas := []*replica{s.serve(), s.serve(), s.serve()}
		var calling sync.WaitGroup
		for i := range callers {
			calling.Go(func() {
				for served := true; served && s.asked.Load() < 2*allowed; {
					served = replicas[i%len(replicas)].order(1).Success
				}
			})
		}
		calling.Wait()
		made := s.asked.Load()
		if t.Logf("%d calls on a budget for %d", made, allowed); made < allowed || made >= allowed+callers {
			t.Fail()
		}
		for _, r := range replicas {
			s.must(r.process.Process.Kill())
			if log := <-r.log; !strings.Contains(log, "caller=shop") || strings.Contains(log, token) {
				t.Errorf("the log should name the caller, and not its secret:\n%s", log)
			}
		}

		restarted := s.serve()
		if got := restarted.order(1); got.Status != http.StatusTooManyRequests {
			t.Errorf("after a restart: %+v", got)
		}
		write("intentd.yaml", prices+"tokens: [{name: shop, token_file: secret, budget: {usd: 1000, per: month}}]")
		s.eventually("the larger budget", func() bool { return restarted.order(1).Success })
		write("intentd.yaml", prices)
		s.eventually("the revocation", func() bool { return restarted.order(1).Status == http.StatusUnauthorized })
	})
}
