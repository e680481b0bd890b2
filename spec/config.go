package spec

import (
	"encoding/json"
	"time"
)

// Config is intentd.yaml, the operator's file. Every part is optional.
type Config struct {
	Intents       string // the directory, relative to the file
	Providers     map[string]Provider
	Models        map[string][]string // alias to provider/model, in fallback order
	Prices        map[string]Price    // by provider/model
	JudgeMode     JudgeMode
	JudgeModels   []string
	Limits        Limits // defaults
	Ceilings      Limits
	Timezone      *time.Location // nil is UTC
	AppValidators []string
	Validators    map[string]RemoteValidator
	Webhooks      []Webhook // for queue.Config
	Tokens        []Token   // for server.Server.SetTokens
	Cache         CacheStore
	Store         Keeping
}

// Provider says how to reach a model service.
type Provider struct {
	Kind              string // defaults to the provider's name
	BaseURL           string
	APIKeyEnv         string
	MaxConcurrent     int
	RequestsPerMinute int
	SchemaMode        SchemaMode
	HeadersEnv        map[string]string // header to the variable that holds its value
	ExtraBody         json.RawMessage   // an object to merge into each request, or nil
	ContextTokens     int               // Ollama's context; 0 grows it to fit
}

// SchemaMode says how a service is given the schema of an answer.
type SchemaMode string

// The schema modes. The zero value is SchemaNative.
const (
	SchemaNative SchemaMode = "native" // in the service's own field for it
	SchemaJSON   SchemaMode = "json"   // in the prompt, and the service is asked for JSON
	SchemaPrompt SchemaMode = "prompt" // in the prompt alone
)

// Price is in US dollars per million tokens.
type Price struct {
	Input, Output float64
	CachedInput   *float64 // nil is the price of Input
	CacheWrite    *float64 // nil is 1.25 times the price of Input, as the services that bill it charge
}

// RemoteValidator is a validator behind a web address.
type RemoteValidator struct {
	URL      string
	TokenEnv string        // the variable that holds a bearer token to send, if any
	Timeout  time.Duration // zero is 10 s
}

// CacheStore says where cached answers are kept.
type CacheStore struct {
	MaxBytes    int64  // of the cache in memory
	RedisURLEnv string // the variable that holds the URL of a Redis or Valkey to use instead
}

// Keeping says what a store keeps of calls.
type Keeping struct {
	Content KeepContent
	Days    int // zero is 30
}

// KeepContent says which calls are kept with their input, context, replies and messages.
type KeepContent string

// The choices of content. The zero value is KeepReview.
const (
	KeepNone   KeepContent = "none"
	KeepReview KeepContent = "review" // of the calls that are held for review
	KeepAll    KeepContent = "all"
)
