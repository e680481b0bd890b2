package queue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/requests"
	"github.com/intentd/intentd/loader"
)

const longestKey = 255

// Request is a call in a form that another process can make.
type Request struct {
	Intent string
	// Input and Context are any Go values that fit the intent; a json.RawMessage is read as JSON.
	Input, Context any
	Tags           map[string]string
	Judge          bool
	Timeout        time.Duration // for each try; it can only shorten the intent's limits.time
	Reply          *string       // if set, this is verified and no model is asked for an answer

	// Caller is whose call it is: on the record, for budgets, and for the key.
	Caller string
	// Key, if set, makes repeats by the same Caller on the same Intent join the first call.
	Key string
}

// body is what the store keeps of a request until it is done.
type body struct {
	Input   jsonval.Value     `json:"input"`
	Context jsonval.Value     `json:"context"`
	Tags    map[string]string `json:"tags,omitempty"`
	Judge   bool              `json:"judge,omitzero"`
	Timeout int64             `json:"timeout_ns,omitzero"`
	Reply   *string           `json:"reply,omitzero"`
}

// call is a request that has been read.
type call struct {
	requests.Row
	body    body
	encoded []byte
	// refusal is why it would end before it started.
	refusal error
}

func (q *Queue) read(r *Request) (_ *call, err error) {
	if len(r.Key) > longestKey {
		return nil, ErrBadKey
	}
	c := &call{Row: requests.Row{Intent: r.Intent, Caller: r.Caller}, body: body{Tags: r.Tags, Judge: r.Judge, Timeout: int64(r.Timeout), Reply: r.Reply}}
	var revision *loader.Revision
	if revision, c.refusal = q.catalog.Lookup(r.Intent); revision == nil {
		return c, nil
	}
	var refusal *loop.Result
	if c.body.Input, c.body.Context, refusal = loop.Of(revision).Admit(r.Input, engine.WithFacts(r.Context), engine.WithTags(r.Tags)); refusal != nil {
		c.refusal = refusal.Err()
	}
	if c.encoded, err = jsonv2.Marshal(&c.body, jsontext.AllowInvalidUTF8(true)); err != nil || r.Key == "" {
		return c, err
	}
	// A client that writes its JSON anew for each try may not keep the order of the keys.
	sorted, err := jsontext.AppendFormat(nil, c.encoded, jsontext.ReorderRawObjects(true))
	c.KeyHash, c.BodyHash = hash(fmt.Appendf(nil, "%q%q%q", r.Caller, r.Intent, r.Key)), hash(sorted)
	return c, err
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ask makes the call on the live revision.
func (q *Queue) ask(ctx context.Context, r *Request, options ...engine.Option) engine.Result[json.RawMessage] {
	options = append(options, engine.HideErrors(), q.store.BillTo(r.Caller), engine.WithFacts(r.Context), engine.WithTags(r.Tags))
	if r.Judge {
		options = append(options, engine.UseJudge())
	}
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.Timeout)
		defer cancel()
	}
	if r.Reply != nil {
		return q.catalog.Verify(ctx, r.Intent, r.Input, *r.Reply, options...)
	}
	return q.catalog.Run(ctx, r.Intent, r.Input, options...)
}
