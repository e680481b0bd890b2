// Package provider is the contract between the engine and a model service.
//
// The packages below it implement the contract for OpenAI and compatible
// servers, Anthropic, Gemini, Ollama and scripted replies. To add a service,
// implement [Provider] and run package providertest on it.
package provider

import (
	"context"
	"encoding/json"
	"time"

	"github.com/intentd/intentd/spec"
)

// MaxReplyBytes is the limit on the text of one reply.
const MaxReplyBytes = 16 << 20

// MaxPause is the longest pause that a service can ask for and have waited out.
const MaxPause = 2 * time.Minute

// Provider makes model calls. It must be safe for concurrent use.
type Provider interface {
	// Dialect says which schemas the service takes for that model.
	Dialect(model string) Dialect

	// Complete makes one model call, with any transport retries. It must
	// return promptly once ctx is done, and must not change or keep req.
	// Whatever the service answered in full is a Reply, a refusal included.
	// Other outcomes are an *Error, or the error of ctx. Neither holds a key.
	Complete(ctx context.Context, req *Request) (Reply, error)
}

// Previewer is a Provider that can show a request without sending it.
type Previewer interface {
	// Preview returns the URL and body that Complete would send. It needs no key.
	Preview(req *Request) (url string, body []byte, err error)
}

// Readier is a Provider that can tell without a request that none would work.
type Readier interface {
	// Ready returns what is missing, such as a key or an address, or nil.
	Ready() error
}

// Addressed is a Provider that can say where its answers come from, so that a
// cached answer is not given out once that has changed.
type Addressed interface {
	// Address returns the base URL, with a mark of any other setting that
	// changes answers. It holds no key or other credential.
	Address() string
}

// Dialect names a subset of JSON Schema that a service accepts. The engine
// projects each schema into it, and checks every answer against the whole
// schema regardless.
type Dialect string

// The dialects.
const (
	// PromptOnly takes no schema; the engine puts it in the system text.
	PromptOnly Dialect = ""
	// OpenAI is OpenAI's strict mode.
	OpenAI Dialect = "openai"
	// Compatible is the part of strict mode that other OpenAI-style servers
	// take too. Some never show the schema to the model, so it is also put in
	// the system text.
	Compatible Dialect = "compatible"
	Anthropic  Dialect = "anthropic"
	Gemini     Dialect = "gemini"
)

// Request is one model call.
type Request struct {
	Model    string
	System   string
	Messages []Message // never empty, and the last is the user's
	// Stable counts the leading Messages that, like System, are the same in
	// every call of this intent, and so are worth a provider's prompt cache.
	// It is -1 if System itself varies.
	Stable int
	// Schema is compact JSON in the provider's dialect, or nil if the reply
	// is text or the schema is in System only.
	Schema          json.RawMessage
	MaxOutputTokens int // 0 is the provider's default
	Params          spec.Params
	Judge           bool // the call asks for a verdict on an answer
	// HasFallback says that another model is ready to take this call, so a
	// provider should fail at once if the service asks for a pause.
	HasFallback bool
	// Watcher is set if someone wants to see the reply as it is written. A
	// provider that cannot stream ignores it.
	Watcher Watcher `json:"-"`
}

// Watcher is told a reply's text as it arrives. Its methods return at once.
type Watcher interface {
	// Append takes the next piece of what will be the Reply's Text.
	Append(text string)
	// Restart voids the pieces so far, before the provider asks anew.
	Restart()
}

// Role says who speaks in a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one turn. It has text that is not blank, files, or both.
type Message struct {
	Role  Role
	Text  string
	Files []File
}

// File is an image or PDF.
type File struct {
	Name      string // where it stands in the input, such as "scan"
	MediaType string
	Base64    string
}

// Stop says why a model stopped writing.
type Stop string

// The reasons to stop. Any other value counts as Interrupted.
const (
	Complete    Stop = "complete"
	CutOff      Stop = "cut_off" // by the output limit
	Refused     Stop = "refused"
	Interrupted Stop = "interrupted"
	BrokeSchema Stop = "broke_schema" // the service found that the output does not fit the schema
)

// Reply is what a model answered.
type Reply struct {
	Text  string // without reasoning parts
	Model string // as the reply names it, or ""
	Stop  Stop
	// Detail explains a reply that is refused, interrupted or empty, in the service's words.
	Detail string
	Usage  Usage
	// Warnings tell of parts of the request that were left out, such as a
	// temperature that this model refuses.
	Warnings []string
}

// Usage counts tokens.
type Usage struct {
	InputTokens      int `json:"input_tokens"`
	OutputTokens     int `json:"output_tokens"`
	CachedTokens     int `json:"cached_tokens"`      // the part of InputTokens read from a prompt cache
	CacheWriteTokens int `json:"cache_write_tokens"` // the part of InputTokens written to a prompt cache
	ReasoningTokens  int `json:"reasoning_tokens"`   // the part of OutputTokens spent on reasoning
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.CachedTokens += other.CachedTokens
	u.CacheWriteTokens += other.CacheWriteTokens
	u.ReasoningTokens += other.ReasoningTokens
}

// Total returns the tokens in and out.
func (u Usage) Total() int { return u.InputTokens + u.OutputTokens }
