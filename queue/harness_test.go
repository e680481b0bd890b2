package queue_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

type result = engine.Result[json.RawMessage]

// site is a store, a folder and a scripted model, which processes share.
type site struct {
	*testing.T
	location, dir string

	lock    sync.Mutex
	prompts []string
	// answer is told which request this is, from 1. The default orders two.
	answer func(ctx context.Context, n int) (string, error)
}

func onEachStore(t *testing.T, test func(s *site)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, location string) {
		t.Parallel()
		test(newSite(t, location))
	})
}

func onSQLite(t *testing.T) *site {
	t.Parallel()
	return newSite(t, storetest.SQLite(t))
}

func newSite(t *testing.T, location string) *site {
	s := &site{T: t, location: location, dir: t.TempDir(), answer: func(context.Context, int) (string, error) { return two, nil }}
	s.must(os.CopyFS(s.dir, os.DirFS("testdata/intents")))
	return s
}

const two = `{"quantity":2}`

func (*site) Dialect(string) provider.Dialect { return provider.PromptOnly }

// Complete costs a dollar.
func (s *site) Complete(ctx context.Context, request *provider.Request) (provider.Reply, error) {
	s.lock.Lock()
	s.prompts = append(s.prompts, request.Messages[0].Text)
	n := len(s.prompts)
	s.lock.Unlock()
	text, err := s.answer(ctx, n)
	return provider.Reply{Text: text, Stop: provider.Complete, Usage: provider.Usage{InputTokens: 1000}}, err
}

func (s *site) asked() int {
	s.lock.Lock()
	defer s.lock.Unlock()
	return len(s.prompts)
}

// stall has the model wait with each answer until the channel is closed.
func (s *site) stall() chan struct{} {
	proceed := make(chan struct{})
	s.answer = func(ctx context.Context, _ int) (string, error) {
		select {
		case <-proceed:
		case <-s.Context().Done():
		case <-ctx.Done():
		}
		return two, ctx.Err()
	}
	return proceed
}

// addLines adds to the intent's file.
func (s *site) addLines(lines string) {
	text, err := os.ReadFile("testdata/intents/order.yaml")
	s.must(err)
	s.must(os.WriteFile(filepath.Join(s.dir, "order.yaml"), append(text, lines...), 0o600))
}

// process has what one replica has. Its queue is not started.
type process struct {
	*site
	*queue.Queue
	store   *store.Store
	catalog *loader.Catalog
}

func (s *site) open(config queue.Config, options ...loader.Option) *process {
	s.Helper()
	p, quiet := &process{site: s}, slog.New(slog.DiscardHandler)
	var err error
	p.store, err = store.Open(s.location)
	s.must(err)
	s.Cleanup(func() { p.store.Close() })
	p.catalog, err = loader.Open(s.dir, append([]loader.Option{
		loader.WithStore(p.store), loader.WithoutWatching(), loader.WithSettleTime(0), loader.WithLogger(quiet), loader.WithProvider("test", s), loader.WithModels("test/model"),
		loader.WithConfig(&spec.Config{AppValidators: []string{"stock"}, Prices: map[string]spec.Price{"test/model": {Input: 1000}}}),
	}, options...)...)
	s.must(err)
	s.Cleanup(func() { p.catalog.Close() })
	if config.Logger == nil {
		config.Logger = quiet
	}
	p.Queue, err = queue.Open(p.store, p.catalog, config)
	s.must(err)
	s.Cleanup(func() { p.Close() })
	return p
}

func (s *site) start(config queue.Config, options ...loader.Option) *process {
	s.Helper()
	p := s.open(config, options...)
	s.must(p.Start())
	return p
}

func order(key string) queue.Request {
	return queue.Request{Intent: "order", Input: map[string]string{"email": "Confidential: two please"}, Caller: "shop", Key: key}
}

func (p *process) submit(request queue.Request) string {
	p.Helper()
	id, err := p.Submit(p.Context(), request)
	p.must(err)
	return id
}

func (p *process) submitAged(request queue.Request, age time.Duration) string {
	p.Helper()
	id, err := p.SubmitAt(p.Context(), request, time.Now().Add(-age))
	p.must(err)
	return id
}

func (p *process) run(request queue.Request) result {
	p.Helper()
	got, err := p.Run(p.Context(), request)
	if err != nil {
		p.Error(err)
	}
	return got
}

func (p *process) wait(id string) result {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.Context(), time.Minute)
	defer cancel()
	got, err := p.Wait(ctx, id)
	p.must(err)
	return got
}

func (p *process) exec(statement string) { storetest.Exec(p.T, p.location, statement) }

// count takes what follows FROM.
func (p *process) count(from string) (n int) {
	p.Helper()
	p.must(database.Of(p.store).Reader.QueryRowContext(p.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// awaitPutOff waits until a worker has had the one job and handed it back.
func (p *process) awaitPutOff() {
	p.Helper()
	p.eventually("the job to be put off", func() bool {
		return p.count("river_job WHERE attempted_at IS NOT NULL AND state IN ('available', 'scheduled')") == 1
	})
}

func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("still waiting for ", what)
		}
	}
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) equal(what string, got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *site) contains(what, got, want string) {
	s.Helper()
	if !strings.Contains(got, want) {
		s.Errorf("%s is %q, want %q in it", what, got, want)
	}
}
