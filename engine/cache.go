package engine

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"strconv"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/provider"
)

// Cache stores the replies of passed answers. It must be safe for concurrent
// use and return once ctx is done. The engine checks a stored reply again
// before using it, and takes an error or a value that it cannot read as a miss.
type Cache interface {
	// Get returns nil if the key is not there.
	Get(ctx context.Context, key string) ([]byte, error)
	Set(ctx context.Context, key string, value []byte, ttl time.Duration) error
}

// cacheTimeout is the most that a slow cache may add to a call, each way.
const cacheTimeout = 250 * time.Millisecond

type cacheEntry struct {
	Key      string           `json:"key"` // guards against a store that mixes entries up
	Provider string           `json:"provider"`
	Model    string           `json:"model"`
	Dialect  provider.Dialect `json:"dialect"`
	Text     string           `json:"text"`
}

// flight is a call that identical calls wait for.
type flight struct {
	done  chan struct{}
	entry *cacheEntry // what it passed with, if anything
}

// throughCache reuses a stored answer, or that of an identical call under
// way, and otherwise makes the attempts and stores what passes.
func (c *call) throughCache(ctx context.Context) *halt {
	key, own := c.cacheKey(), &flight{done: make(chan struct{})}
	var entry *cacheEntry
	if other, joined := c.engine.flights.LoadOrStore(key, own); joined {
		select {
		case <-other.(*flight).done:
			entry = other.(*flight).entry
		case <-ctx.Done():
		}
	} else {
		defer close(own.done)
		defer c.engine.flights.Delete(key)
		entry = c.load(ctx, key)
	}
	if entry != nil {
		if stop := c.reuse(ctx, entry); stop != nil || c.report.FromCache {
			own.entry = entry
			return stop
		}
	}
	stop := c.attempts(ctx)
	if r := &c.report; r.Outcome == Passed && r.Judged == c.judging {
		own.entry = &cacheEntry{key, r.Provider, r.Model, r.Dialect, r.RawOutput}
		c.store(ctx, own.entry)
	}
	return stop
}

// reuse checks a stored reply again, since time and stock move. One that no
// longer passes leaves no trace on the result.
func (c *call) reuse(ctx context.Context, entry *cacheEntry) *halt {
	c.number = 1
	started := time.Now()
	got := &answer{provider.Reply{Text: entry.Text, Model: entry.Model, Stop: provider.Complete}, entry.Provider, entry.Dialect}
	if stop := c.check(ctx, got); stop != nil || len(c.last.findings) > 0 {
		c.last = checked{}
		return stop
	}
	c.adopt(got)
	c.record(c.observers.attempt(ctx, c.number), got, nil, nil, started)
	c.report.Outcome, c.report.FromCache, c.report.Judged = Passed, true, c.judging
	return nil
}

func (c *call) load(ctx context.Context, key string) *cacheEntry {
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	stored, err := c.engine.config.Cache.Get(ctx, key)
	if err != nil {
		c.engine.config.Logger.DebugContext(ctx, "the cache could not be read", "error", err)
		return nil
	}
	var entry cacheEntry
	if stored == nil || jsonv2.Unmarshal(stored, &entry) != nil || entry.Key != key {
		return nil
	}
	return &entry
}

func (c *call) store(ctx context.Context, entry *cacheEntry) {
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	encoded, err := jsonv2.Marshal(entry)
	if err == nil {
		err = c.engine.config.Cache.Set(ctx, entry.Key, encoded, c.pipeline.CacheFor)
	}
	if err != nil {
		c.engine.config.Logger.DebugContext(ctx, "the cache could not be written", "error", err)
	}
}

// cacheKey covers all that decides which answer a call gets and how it was judged.
func (c *call) cacheKey() string {
	hash := sha256.New()
	write := func(parts ...string) {
		for _, part := range parts { // lengths keep neighbouring parts from running together
			_, _ = hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
			_, _ = io.WriteString(hash, part)
		}
	}
	write(c.pipeline.Name, c.pipeline.Revision, c.vars.Context.String(), strconv.FormatBool(c.judging), c.prompt.Criteria, c.prompt.System)
	if c.judging && c.engine.config.Judge != nil {
		write(c.vars.Input.String()) // which it sees whole, unlike a model
	}
	for _, models := range [][]*model{c.candidates, c.judges} {
		write(strconv.Itoa(len(models)))
		for _, m := range models {
			write(m.fullName)
		}
	}
	write(strconv.Itoa(len(c.prompt.History)))
	for _, turn := range c.prompt.History {
		write(string(turn.Role), turn.Text)
	}
	write(c.prompt.User.Text)
	for _, file := range c.prompt.User.Files {
		write(file.Name, file.MediaType, file.Base64)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
