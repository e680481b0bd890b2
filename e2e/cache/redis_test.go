// Package cache tests the shared cache on a real redis-server, taken from PATH.
package cache

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/rediscache"
	"github.com/intentd/intentd/internal/mockmodel"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

// The mock's one reply serves as both the answer and a passing verdict.
const intent = "prompt: Is this text fine? ${input}\noutput: {fields: {passes: boolean}}\ncache: 10m\n"

type store struct {
	url    string
	client *redis.Client
	server *exec.Cmd
}

func startRedis(t *testing.T) store {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		t.Skip("redis-server is not installed")
	}
	socket := filepath.Join(t.TempDir(), "s")
	server := exec.CommandContext(t.Context(), "redis-server", "--port", "0", "--unixsocket", socket, "--save", "")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket})
	t.Cleanup(func() { _, _ = client.Close(), server.Wait() })
	for deadline := time.Now().Add(10 * time.Second); client.Ping(t.Context()).Err() != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("redis-server did not start")
		}
	}
	return store{"unix://" + socket, client, server}
}

func startModel(t *testing.T) (url string) {
	t.Helper()
	model := mockmodel.Start(`{"passes":true}`)
	t.Cleanup(model.Close)
	return model.URL
}

func (s store) replica(t *testing.T, modelURL, text string) *loader.Catalog {
	t.Helper()
	cache, err := rediscache.Open(s.url)
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := loader.OpenFS(fstest.MapFS{"it.yaml": {Data: []byte(text)}},
		loader.WithCache(cache), loader.WithProvider("mock", openai.New(transport.Config{BaseURL: modelURL})), loader.WithModels("mock/a"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = catalog.Close(), cache.Close() })
	return catalog
}

func TestReplicasShareHitsAndNoHitCrosses(t *testing.T) {
	s, model := startRedis(t), startModel(t)
	first, second, edited := s.replica(t, model, intent), s.replica(t, model, intent), s.replica(t, model, intent+"description: Edited.")
	expect := func(what string, r engine.Result[json.RawMessage], hit bool) {
		t.Helper()
		if !r.Success || r.FromCache != hit {
			t.Errorf("%s: from_cache is %t. %s", what, r.FromCache, r.FailureSummary)
		}
	}
	for what, options := range map[string][]engine.Option{
		"plain": nil, "model": {engine.WithModels("mock/b")}, "context": {engine.WithFacts("tenant")}, "judge": {engine.UseJudge()},
	} {
		expect(what, first.Run(t.Context(), "it", "x", options...), false)
		expect(what, second.Run(t.Context(), "it", "x", options...), true)
	}
	expect("revision", edited.Run(t.Context(), "it", "x"), false)
	expect("server", s.replica(t, startModel(t), intent).Run(t.Context(), "it", "x"), false)

	for _, key := range s.client.Keys(t.Context(), "*").Val() {
		if ttl := s.client.TTL(t.Context(), key).Val(); ttl < 9*time.Minute || ttl > 10*time.Minute {
			t.Errorf("an entry lives for %v", ttl)
		}
		s.client.Set(t.Context(), key, "garbage", 0)
	}
	expect("garbage", second.Run(t.Context(), "it", "x"), false)
	expect("mended", first.Run(t.Context(), "it", "x"), true)
}

func TestKillingRedisFailsNoCall(t *testing.T) {
	const calls = 4000
	s := startRedis(t)
	catalog := s.replica(t, startModel(t), intent)
	var next atomic.Int64
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for n := next.Add(1); n <= calls; n = next.Add(1) {
				if n == calls/2 {
					_ = s.server.Process.Kill()
				}
				if r := catalog.Run(t.Context(), "it", n%100); !r.Success {
					t.Error(r.FailureSummary)
				}
			}
		})
	}
	callers.Wait()
	if totals := catalog.Totals(); totals.CacheHits < calls/4 || totals.ModelCalls < calls/4 {
		t.Errorf("the run should have had hits before the kill and model calls after it: %+v", totals)
	}
}
