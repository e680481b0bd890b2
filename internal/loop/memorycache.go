package loop

import (
	"context"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/intentd/intentd/engine"
)

// NewMemoryCache returns a cache within this process that holds about
// maxBytes at most. It takes no memory until it is used and needs no closing.
func NewMemoryCache(maxBytes int64) engine.Cache {
	return memoryCache{sync.OnceValue(func() *otter.Cache[string, memoryEntry] {
		const overhead = 160 // the bookkeeping of one entry
		return otter.Must(&otter.Options[string, memoryEntry]{
			MaximumWeight: uint64(max(1, maxBytes)),
			Weigher:       func(key string, e memoryEntry) uint32 { return uint32(len(key) + len(e.value) + overhead) },
			Executor:      func(upkeep func()) { upkeep() },
		})
	})}
}

type memoryCache struct {
	entries func() *otter.Cache[string, memoryEntry]
}

// memoryEntry carries its own expiry, because otter's would start a goroutine that someone must stop.
type memoryEntry struct {
	value   []byte
	expires time.Time
}

func (m memoryCache) Get(_ context.Context, key string) ([]byte, error) {
	entry, found := m.entries().GetIfPresent(key)
	if found && !time.Now().Before(entry.expires) {
		m.entries().Invalidate(key)
		return nil, nil
	}
	return entry.value, nil
}

func (m memoryCache) Set(_ context.Context, key string, value []byte, ttl time.Duration) error {
	m.entries().Set(key, memoryEntry{value, time.Now().Add(ttl)})
	return nil
}
