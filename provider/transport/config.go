// Package transport says how a provider reaches its service.
//
// The built-in providers share one transport. It retries
// network faults, rate limits, server errors and garbled replies twice, waits
// as long as the service asks if the call's deadline allows, bounds the size
// of a reply, follows no redirect to another host and keeps keys out of errors.
// A request that has a fallback is not retried. One with a field that the
// service refuses by name is sent again without it.
package transport

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/intentd/intentd/spec"
)

// Config is the address, credentials and pace of one service.
// The zero Config reaches the maker's own API, which then wants a key.
type Config struct {
	// BaseURL replaces the maker's address. Its query, if any, is kept.
	BaseURL string
	// APIKey is sent in the header that the service expects.
	APIKey string
	// KeySource completes "set ..." in the error for a missing or refused key.
	// It defaults to the maker's usual environment variable.
	KeySource string
	// Token, if set, is called before each request, retries included, for a
	// bearer token to send instead of APIKey. It should cache what it fetches.
	// Tokens may differ from call to call, so one that cannot be fetched, is
	// refused or has no quota left fails that call alone, as provider.Rejected.
	Token func(context.Context) (string, error)
	// Header is sent with each request, and wins over the provider's own. Its
	// values are kept secret, as the key is.
	Header http.Header
	// HTTPClient defaults to one that keeps thousands of connections open and
	// honours the proxy variables. Its redirect policy is replaced.
	HTTPClient *http.Client

	// SchemaMode says how the service is given the schema of an answer.
	SchemaMode spec.SchemaMode
	// ExtraBody is a JSON object that is merged into each request, object by
	// object. Where both have a value, it wins.
	ExtraBody json.RawMessage

	// MaxConcurrent limits the requests in flight; 0 is no limit.
	MaxConcurrent int
	// RequestsPerMinute spaces requests evenly, retries included; 0 is no limit.
	RequestsPerMinute int
}
