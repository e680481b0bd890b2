// Package rediscache keeps cached answers in Redis or Valkey, so that replicas share them.
//
// Whoever can write to that server can offer answers to the engine. They are
// checked again, but not judged again, so guard it like any other database.
package rediscache

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	keyPrefix = "intentd:1:"
	// After a fault the server is left alone this long, so that an outage
	// does not add a time-out to every call.
	restFor = time.Second
)

var errResting = errors.New("rediscache: skipped after a recent fault")

// Cache is an engine.Cache. It is safe for concurrent use.
type Cache struct {
	client    redis.UniversalClient
	restUntil atomic.Int64 // Unix nanoseconds
}

// Open returns a cache on the server at a redis:// or rediss:// URL. It
// connects on first use, so the server need not be up yet.
func Open(url string) (*Cache, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The parser's error would repeat the URL, password included.
		return nil, errors.New("this is not a Redis URL such as redis://user:password@host:6379/0")
	}
	options.ContextTimeoutEnabled = true
	options.MaxRetries, options.DialerRetries = -1, 1 // a miss is cheaper than a wait
	return New(redis.NewClient(options)), nil
}

// New returns a cache on a client of your own, such as one for a cluster.
// Set the client's ContextTimeoutEnabled, or a slow server will slow calls.
func New(client redis.UniversalClient) *Cache { return &Cache{client: client} }

// Get implements engine.Cache.
func (c *Cache) Get(ctx context.Context, key string) ([]byte, error) {
	if c.resting() {
		return nil, errResting
	}
	value, err := c.client.Get(ctx, keyPrefix+key).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return value, c.note(err)
}

// Set implements engine.Cache.
func (c *Cache) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	if c.resting() {
		return errResting
	}
	return c.note(c.client.Set(ctx, keyPrefix+key, value, ttl).Err())
}

// Close closes the client.
func (c *Cache) Close() error { return c.client.Close() }

func (c *Cache) resting() bool { return time.Now().UnixNano() < c.restUntil.Load() }

// note starts a rest if err means that the server could not be reached.
func (c *Cache) note(err error) error {
	if _, answered := errors.AsType[redis.Error](err); err != nil && !answered && !errors.Is(err, context.Canceled) {
		c.restUntil.Store(time.Now().Add(restFor).UnixNano())
	}
	return err
}
