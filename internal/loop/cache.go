package loop

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
)

// cacheTimeout is the most that a slow cache may add to a call, each way.
const cacheTimeout = 250 * time.Millisecond

// cacheEntry is the answer with which a call ended.
type cacheEntry struct {
	Key      string        `json:"key"` // guards against a store that mixes entries up
	Provider string        `json:"provider"`
	Model    string        `json:"model"`
	Answer   string        `json:"answer"`
	Warnings []string      `json:"warnings,omitempty"` // such as that the model was a fallback
	Ending   engine.Ending `json:"-"`
}

// flight is a call that identical calls wait for.
type flight struct {
	done  chan struct{}
	entry *cacheEntry // nil if it has no answer to share
	// left is set if its own caller cut it short, which says nothing of how another call would fare.
	left bool
}

// throughCache reuses a stored answer, or that of an identical call under
// way, and otherwise makes the attempts and stores what passes.
func (c *call) throughCache(ctx context.Context, h *history) {
	key := c.cacheKey()
	own, entry := c.lead(ctx, key)
	if own != nil {
		defer func() {
			own.entry, own.left = c.shareable(key, h), ctx.Err() != nil
			c.engine.flights.Delete(key)
			close(own.done)
		}()
		entry = c.load(ctx, key)
	}
	if entry != nil && c.reuse(ctx, h, entry) {
		return
	}
	c.loop(ctx, h)
	if entry = c.shareable(key, h); entry != nil && entry.Ending == engine.EndPassed {
		c.store(ctx, entry)
	}
}

// lead returns a flight if this call is to make it, or else what the call that did came to.
func (c *call) lead(ctx context.Context, key string) (*flight, *cacheEntry) {
	for own := (&flight{done: make(chan struct{})}); ; {
		found, joined := c.engine.flights.LoadOrStore(key, own)
		if !joined {
			return own, nil
		}
		select {
		case <-found.(*flight).done:
			if other := found.(*flight); other.entry != nil || !other.left {
				return nil, other.entry
			}
		case <-ctx.Done():
			return nil, nil
		}
	}
}

// shareable returns the last answer if no other attempt would have followed it, however many were allowed.
func (c *call) shareable(key string, h *history) *cacheEntry {
	switch h.ending {
	case engine.EndStopped, engine.EndMissingFact:
	case engine.EndPassed, engine.EndReview:
		if h.last.verdict.given != c.judging {
			return nil
		}
	default:
		return nil
	}
	got := h.last.asked.reply
	return &cacheEntry{key, got.providerName, got.Model, c.pipeline.ReplyOf(h.last.read.value), distinct(slices.Concat(h.warnings, h.sideEffects(c.pipeline.OutputShape()))), h.ending}
}

// reuse checks another call's answer again, since time and stock move. One
// that no longer ends as it did leaves no trace on the result.
func (c *call) reuse(ctx context.Context, h *history, entry *cacheEntry) bool {
	got := &modelReply{Reply: provider.Reply{Text: entry.Answer, Model: entry.Model, Stop: provider.Complete}, providerName: entry.Provider}
	a := &attempt{number: 1, started: time.Now(), asked: asked{reply: got, warnings: entry.Warnings, fromCache: true}}
	a.halt = c.examine(ctx, h, a, false)
	if a.ending = c.endingOf(a); a.ending != entry.Ending && a.halt == nil {
		return false
	}
	a.verdict.given = c.judging && a.ending.Outcome() != engine.Failed
	c.observers.attemptEnd(c.observers.attempt(ctx, a.number), h.add(a))
	return true
}

func (c *call) load(ctx context.Context, key string) *cacheEntry {
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	stored, err := c.engine.config.Cache.Get(ctx, key)
	if err != nil {
		c.logger().DebugContext(ctx, "the cache could not be read", "error", err)
		return nil
	}
	entry := cacheEntry{Ending: engine.EndPassed}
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
		c.logger().DebugContext(ctx, "the cache could not be written", "error", err)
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
	write(c.pipeline.choices + c.pipeline.TablesRevision)
	if c.judging && c.engine.config.Judge != nil {
		write(c.vars.Input.String()) // which it sees whole, unlike a model
	}
	for _, models := range [][]*model{c.models.answerers, c.models.escalation, c.models.judges} {
		write(strconv.Itoa(len(models)))
		for _, m := range models {
			write(m.fullName)
			if service, ok := m.provider.(provider.Addressed); ok { // two programs may give one name to different servers
				write(service.Address())
			}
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
