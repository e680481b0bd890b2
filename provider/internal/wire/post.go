package wire

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

const (
	// maxEnvelopeBytes leaves room for a reply at the limit with all its
	// letters written as \u escapes.
	maxEnvelopeBytes = 4 * provider.MaxReplyBytes
	maxErrorBytes    = 1 << 20
	// maxTrustedLength is the most that is allocated on a server's word alone.
	maxTrustedLength = 4 << 20
	maxPooledBytes   = 1 << 20
)

// Decoder reads the JSON body of a successful response. If the body holds no
// answer, reply.Stop is "". If it holds an error object, problem is not null.
// Either way reply.Usage is what was billed. A Decoder must copy any string
// of the envelope that it keeps other than in the reply.
type Decoder func(envelope jsonval.Value) (reply provider.Reply, problem jsonval.Value)

// Post sends body to path, with retries. The usage of the reply, or of the
// error, covers every try.
func (c *Client) Post(ctx context.Context, path string, body []byte, decode Decoder) (provider.Reply, error) {
	if err := c.Ready(); err != nil {
		return provider.Reply{}, err
	}
	var billed provider.Usage
	for try := 1; ; try++ {
		reply, failed := c.try(ctx, path, body, decode)
		billed.Add(reply.Usage)
		if failed == nil {
			reply.Usage = billed
			return reply, nil
		}
		if err := failed.pause(ctx, try); err != nil {
			return provider.Reply{}, Billed(err, billed)
		}
	}
}

// try makes one request. With a failure, only the reply's usage counts.
func (c *Client) try(ctx context.Context, path string, body []byte, decode Decoder) (provider.Reply, *failure) {
	if c.slots != nil {
		select {
		case c.slots <- struct{}{}:
			defer func() { <-c.slots }()
		case <-ctx.Done():
			return provider.Reply{}, final(provider.Unavailable, ctx.Err().Error())
		}
	}
	if c.pace != nil && c.pace.Wait(ctx) != nil {
		return provider.Reply{}, final(provider.Unavailable, fmt.Sprintf(
			"the limit of %d requests a minute to %s leaves no turn within the time allowed; make fewer calls at once, or raise `requests_per_minute` or the time limit",
			c.config.RequestsPerMinute, c.base.Host))
	}

	x := exchange{Client: c}
	if c.config.Token != nil {
		token, err := c.config.Token(ctx)
		if err != nil {
			return provider.Reply{}, final(provider.Unavailable, fmt.Sprintf("no token for %s could be fetched: %s", c.base.Host, x.quote(err.Error())))
		}
		x.token = strings.TrimSpace(token)
	}
	response, err := x.send(ctx, path, body)
	if err != nil {
		return provider.Reply{}, x.unreachable(err)
	}
	defer response.Body.Close()

	reply, failed := x.read(response, decode)
	if failed != nil {
		failed.heed(response)
	}
	return reply, failed
}

// exchange is one request and its response.
type exchange struct {
	*Client
	token string // from Config.Token
}

// send goes straight to our own transport. A client would copy the headers of
// every request, in case of a redirect.
func (x exchange) send(ctx context.Context, path string, body []byte) (*http.Response, error) {
	if x.config.HTTPClient == nil && x.base.User == nil {
		response, err := x.http.Transport.RoundTrip(x.request(ctx, path, body))
		if err != nil || response.StatusCode/100 != 3 {
			return response, err
		}
		response.Body.Close()
	}
	return x.http.Do(x.request(ctx, path, body))
}

func (x exchange) request(ctx context.Context, path string, body []byte) *http.Request {
	request := http.Request{
		Method:        http.MethodPost,
		URL:           x.address(path),
		Header:        x.header,
		Body:          io.NopCloser(bytes.NewReader(body)),
		GetBody:       func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil },
		ContentLength: int64(len(body)),
	}
	// Our own client only reads the header; a caller's may add cookies or a signature.
	if x.token != "" || x.config.HTTPClient != nil {
		request.Header = x.header.Clone()
	}
	if x.token != "" {
		request.Header.Set("Authorization", "Bearer "+x.token)
	}
	return request.WithContext(ctx)
}

func (x exchange) read(response *http.Response, decode Decoder) (provider.Reply, *failure) {
	body := buffers.Get().(*bytes.Buffer)
	if response.StatusCode/100 != 2 {
		// The status says enough if the body breaks off.
		text, _ := readText(body, response, maxErrorBytes)
		return x.explain(complaintIn(response.StatusCode, text), provider.Usage{})
	}
	if response.ContentLength > maxEnvelopeBytes {
		return provider.Reply{}, tooLarge()
	}
	text, err := readText(body, response, maxEnvelopeBytes+1)
	if err != nil {
		return provider.Reply{}, transient(fmt.Sprintf("the reply from %s broke off (%s); try again later", x.base.Host, x.quote(err.Error())))
	}
	if len(text) > maxEnvelopeBytes {
		return provider.Reply{}, tooLarge()
	}
	reply, failed := x.decode(text, decode)
	if failed == nil && body.Cap() <= maxPooledBytes {
		// The envelope's strings share the buffer, so the reply must have its own.
		reply.Text, reply.Model, reply.Detail = detached(reply.Text, text), detached(reply.Model, text), detached(reply.Detail, text)
		body.Reset()
		buffers.Put(body)
	}
	return reply, failed
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// detached returns s, copied if it lies within whole.
func detached(s, whole string) string {
	offset := uintptr(unsafe.Pointer(unsafe.StringData(s))) - uintptr(unsafe.Pointer(unsafe.StringData(whole)))
	if offset < uintptr(len(whole)) {
		return strings.Clone(s)
	}
	return s
}

func (x exchange) decode(text string, decode Decoder) (provider.Reply, *failure) {
	envelope, mended, err := parseEnvelope(text)
	if err != nil {
		return provider.Reply{}, x.noAnswer(describeBody(text))
	}
	reply, problem := decode(envelope)
	switch {
	case isComplaint(problem):
		return x.explain(complaintOf(0, problem), reply.Usage)
	case reply.Stop == "":
		return reply, x.noAnswer("JSON that holds no answer")
	case len(reply.Text) > provider.MaxReplyBytes:
		return reply, tooLarge()
	case mended && reply.Stop == provider.Complete:
		return reply, transient(fmt.Sprintf("the reply from %s holds broken characters; try again later", x.base.Host))
	case x.leaksKey(reply.Text):
		return reply, final(provider.Rejected, fmt.Sprintf("the reply from %s repeats the API key, so it was discarded; check the base URL, and that no prompt or input holds the key", x.base.Host))
	}

	reply.Model, reply.Detail = x.redact(reply.Model, minSecretInName), x.quote(reply.Detail)
	return reply, nil
}

// parseEnvelope reports whether it had to replace broken characters. A reply
// cut off within a character has them, and its usage still counts.
func parseEnvelope(text string) (envelope jsonval.Value, mended bool, err error) {
	if envelope, err = jsonval.Parse(text); err == nil {
		return envelope, false, nil
	}
	valid := jsontext.Value(text)
	if err := valid.Format(jsontext.AllowInvalidUTF8(true)); err != nil {
		return jsonval.Value{}, false, err
	}
	envelope, err = jsonval.Parse(string(valid))
	return envelope, true, err
}

// readText reads up to limit bytes of the response into body, whose memory the text shares.
func readText(body *bytes.Buffer, response *http.Response, limit int64) (string, error) {
	expected := min(max(response.ContentLength, 0), limit, maxTrustedLength)
	body.Grow(int(expected) + bytes.MinRead)
	_, err := body.ReadFrom(io.LimitReader(response.Body, limit))
	return unsafe.String(unsafe.SliceData(body.Bytes()), body.Len()), err
}

func describeBody(text string) string {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "nothing"
	case text[0] == '<':
		return "a web page"
	default:
		return "something that is not complete JSON"
	}
}

// TooLarge returns the error for a reply past [provider.MaxReplyBytes].
func TooLarge() error { return &tooLarge().err }

func tooLarge() *failure {
	return final(provider.Rejected, fmt.Sprintf(
		"the reply is larger than the limit of %d MiB; ask for less, or set `limits.output_tokens`", provider.MaxReplyBytes>>20))
}
