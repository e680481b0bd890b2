package wire

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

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
// Either way reply.Usage is what was billed.
type Decoder func(envelope jsonval.Value) (reply provider.Reply, problem jsonval.Value)

// post sends a parcel, with retries. The reply's usage covers every try,
// also beside an error. The complaint is the service's last, or nil.
func (c *Client) post(ctx context.Context, p *parcel) (provider.Reply, *complaint, error) {
	if err := c.Ready(); err != nil {
		return provider.Reply{}, nil, err
	}
	var (
		billed  provider.Usage
		earlier *failure
	)
	for try := 1; ; try++ {
		reply, failed := c.queue.run(ctx, func() (provider.Reply, *failure) { return c.try(ctx, p) })
		billed.Add(reply.Usage)
		reply.Usage = billed
		if failed == nil {
			return reply, nil, nil
		}
		if failed.err.Fault == provider.Busy && earlier != nil { // the service has had its say
			earlier.err.Cause = ctx.Err()
			return reply, nil, &earlier.err
		}
		if err := failed.pause(ctx, try, p.hasFallback); err != nil {
			return reply, failed.complaint, err
		}
		earlier = failed
	}
}

// try makes one request. With a failure, only the reply's usage counts.
func (c *Client) try(ctx context.Context, p *parcel) (provider.Reply, *failure) {
	x := exchange{Client: c}
	if c.config.Token != nil {
		token, err := c.config.Token(ctx)
		if err != nil {
			return provider.Reply{}, final(provider.Rejected, fmt.Sprintf("no token for %s could be fetched: %s", c.base.Host, x.quote(err.Error())))
		}
		x.token = strings.TrimSpace(token)
	}
	response, err := c.send(x.request(ctx, p.path, p.body))
	if err != nil {
		return provider.Reply{}, x.unreachable(err)
	}
	defer response.Body.Close()

	reply, failed := x.read(response, p)
	if failed != nil {
		failed.heed(response)
	}
	return reply, failed
}

// send goes past our own http.Client until there is a redirect to follow. To be
// ready for one, it would copy the headers of every request, at a tenth of a small call's cost.
func (c *Client) send(request *http.Request) (*http.Response, error) {
	if c.config.HTTPClient != nil || request.URL.User != nil {
		return c.http.Do(request)
	}
	response, err := c.http.Transport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusTemporaryRedirect && response.StatusCode != http.StatusPermanentRedirect {
		return response, err
	}
	next := request.Clone(request.Context())
	if next.URL, err = response.Location(); err != nil || c.http.CheckRedirect(next, []*http.Request{request}) != nil {
		return response, nil //nolint:nilerr // the caller explains a redirect that is not followed
	}
	_ = response.Body.Close()
	next.Body, _ = request.GetBody() // it reads from memory
	return c.http.Do(next)
}

// exchange is one request and its response.
type exchange struct {
	*Client
	token string // from Config.Token
}

func (x exchange) request(ctx context.Context, path string, body []byte) *http.Request {
	request := http.Request{
		Method:        http.MethodPost,
		URL:           below(x.base, path),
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

func (x exchange) read(response *http.Response, p *parcel) (provider.Reply, *failure) {
	if response.StatusCode/100 != 2 {
		// The status says enough if the body breaks off.
		text, _ := readText(response, maxErrorBytes)
		return x.explain(complaintIn(response.StatusCode, text), provider.Usage{})
	}
	if p.watcher != nil {
		return x.readStream(response.Body, p)
	}
	if response.ContentLength > maxEnvelopeBytes {
		return provider.Reply{}, tooLarge()
	}
	text, err := readText(response, maxEnvelopeBytes+1)
	if err != nil {
		return provider.Reply{}, x.brokeOff(err)
	}
	if len(text) > maxEnvelopeBytes {
		return provider.Reply{}, tooLarge()
	}
	return x.decode(text, p.decode)
}

func (x exchange) brokeOff(err error) *failure {
	return transient(fmt.Sprintf("the reply from %s broke off (%s); try again later", x.base.Host, x.quote(err.Error())))
}

func (x exchange) decode(text string, decode Decoder) (provider.Reply, *failure) {
	envelope, mended, err := parseEnvelope(text)
	if err != nil {
		return provider.Reply{}, x.noAnswer(describeBody(text))
	}
	reply, failed := x.open(envelope, mended, decode)
	// A part of the envelope would keep all of it in memory, for as long as a cache keeps the reply.
	if len(reply.Text) < len(text)/2 {
		reply.Text = strings.Clone(reply.Text)
	}
	return reply, failed
}

// open takes the reply out of an envelope, whether that came whole or was joined from a stream.
func (x exchange) open(envelope jsonval.Value, mended bool, decode Decoder) (provider.Reply, *failure) {
	reply, problem := decode(envelope)
	// Parts larger than their whole would make a cost negative.
	usage := &reply.Usage
	usage.CachedTokens = min(usage.CachedTokens, usage.InputTokens)
	usage.CacheWriteTokens = min(usage.CacheWriteTokens, usage.InputTokens-usage.CachedTokens)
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
		return reply, final(provider.Rejected, fmt.Sprintf("the reply from %s repeats the API key or a secret header, so it was discarded; check the base URL, and that no prompt or input holds the key", x.base.Host))
	}
	reply.Model, reply.Detail = strings.Clone(x.redact(reply.Model, minSecretInName)), x.quote(reply.Detail)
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

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readText reads up to limit bytes of the response.
func readText(response *http.Response, limit int64) (string, error) {
	body := buffers.Get().(*bytes.Buffer)
	body.Reset()
	body.Grow(int(min(max(response.ContentLength, 0), limit, maxTrustedLength)) + bytes.MinRead)
	_, err := body.ReadFrom(io.LimitReader(response.Body, limit))
	if body.Cap() <= maxPooledBytes {
		defer buffers.Put(body)
	}
	return body.String(), err
}

func describeBody(text string) string {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "nothing"
	case text[0] == '<':
		return "a web page"
	case strings.HasPrefix(text, "data:") || strings.HasPrefix(text, "event:"):
		return "a stream of events"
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
