package wire

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Call is one model call, and how an API spells it.
type Call struct {
	Request *provider.Request
	Path    string
	// Encode writes the body. Its request is the call's, with the schema moved
	// to the system text if it cannot be sent as such.
	Encode func(*Body, *provider.Request)
	Decode Decoder
	Stream Stream // for a request that has a Watcher
}

// parcel is a request that is ready to post, and how to read its response.
type parcel struct {
	path        string
	body        []byte
	decode      Decoder
	hasFallback bool
	stream      Stream
	watcher     provider.Watcher // nil unless the body asks for a stream
}

func (call Call) parcel(body *Body) *parcel {
	p := &parcel{path: call.Path, body: body.JSON, decode: call.Decode, hasFallback: call.Request.HasFallback}
	if body.Streams {
		p.path, p.stream, p.watcher = cmp.Or(call.Stream.Path, call.Path), call.Stream, call.Request.Watcher
	}
	return p
}

// Complete makes the call. If the service refuses fields by name, it is made
// again without them, and so are that model's later calls.
func (c *Client) Complete(ctx context.Context, call Call) (provider.Reply, error) {
	model := call.Request.Model
	known := c.refusals.of(model)
	var billed provider.Usage
	for refused := known; ; {
		body, err := c.encode(call, refused)
		if err != nil {
			return provider.Reply{}, err
		}
		reply, complaint, err := c.post(ctx, call.parcel(body))
		billed.Add(reply.Usage)
		if err == nil {
			// Only an answer proves that those fields were the trouble.
			c.refusals.learn(model, refused[len(known):])
			reply.Usage, reply.Warnings = billed, append(body.warnings, reply.Warnings...)
			return reply, nil
		}
		more := complaint.refused(body.offers, call.Request)
		if len(more) == 0 {
			return provider.Reply{}, Billed(err, billed)
		}
		refused = slices.Concat(refused, more)
	}
}

// Preview returns the URL, less credentials, and the body that Complete would send first.
func (c *Client) Preview(call Call) (string, []byte, error) {
	if c.badSetting != nil {
		return "", nil, c.badSetting
	}
	body, err := c.encode(call, c.refusals.of(call.Request.Model))
	if err != nil {
		return "", nil, err
	}
	return c.shownURL(call.parcel(body).path), body.JSON, nil
}

// Look posts a question that is no model call, and returns the JSON that answers it.
func (c *Client) Look(ctx context.Context, path string, body []byte, hasFallback bool) (answer jsonval.Value, err error) {
	keep := func(envelope jsonval.Value) (provider.Reply, jsonval.Value) {
		answer = envelope
		return provider.Reply{Stop: provider.Complete}, envelope.Get("error")
	}
	_, _, err = c.post(ctx, &parcel{path: path, body: body, decode: keep, hasFallback: hasFallback})
	return answer, err
}

// Dialect returns the service's own dialect, unless schemas are to go by the prompt alone.
func (c *Client) Dialect(own provider.Dialect) provider.Dialect {
	if c.config.SchemaMode == spec.SchemaPrompt {
		return provider.PromptOnly
	}
	return own
}

func (c *Client) encode(call Call, refused []choice) (*Body, error) {
	req := call.Request
	b := newBody(req, refused)
	if req.Schema != nil {
		if mode := b.schemaMode(c.config.SchemaMode); mode != spec.SchemaNative {
			req, b.WantsJSON = withSchemaInPrompt(req), mode == spec.SchemaJSON
		}
	}
	b.Streams = req.Watcher != nil && b.takesOrWarns(streaming, "stream")
	call.Encode(b, req)
	if len(c.extraBody.Members()) == 0 {
		return b, nil
	}
	own, err := jsonval.Parse(string(b.JSON))
	if err != nil {
		return nil, &provider.Error{Fault: provider.Rejected, Message: "`extra_body` cannot be added to this request, because " + err.Error()}
	}
	b.JSON = merged(own, c.extraBody).AppendJSON(b.JSON[:0])
	return b, nil
}

// withSchemaInPrompt keeps the schema as it is, since the answer will be read by it.
func withSchemaInPrompt(req *provider.Request) *provider.Request {
	moved := *req
	moved.Schema = nil
	if !bytes.Contains([]byte(req.System), req.Schema) {
		moved.System = strings.TrimLeft(req.System+"\n\n", "\n") +
			"Reply with JSON on one line, without spaces or indentation, and nothing else. The answer must fit this JSON Schema:\n" + string(req.Schema)
	}
	return &moved
}

func merged(own, extra jsonval.Value) jsonval.Value {
	if own.Kind() != jsonval.Object || extra.Kind() != jsonval.Object {
		return extra
	}
	for _, member := range extra.Members() {
		own = own.With(member.Name, merged(own.Get(member.Name), member.Value))
	}
	return own
}
