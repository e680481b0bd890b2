// Package wire is the HTTP machinery that the providers share: addresses,
// credentials, pacing, retries, size limits and the sorting of errors.
package wire

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/transport"
)

// Service is what a codec tells the transport about its API.
type Service struct {
	DefaultURL  string      // the base URL if the Config gives none
	KeyVariable string      // the usual environment variable for the key
	KeyHost     string      // the host that is known to want a key
	KeyHeader   string      // the header that carries a key; "" sends it as a bearer token
	Header      http.Header // sent with each request
	// Root turns the path of the base URL, less any final slash, into the
	// path that each request's own is added to.
	Root func(path string) string
	// Settings are those of the codec's own that change answers, for [Client.Address].
	Settings string
}

// Client posts requests to one service. It is safe for concurrent use.
type Client struct {
	config  transport.Config
	base    url.URL
	header  http.Header
	http    *http.Client
	secrets secrets
	queue   *queue

	extraBody jsonval.Value
	settings  string // all that changes answers, beside the URL
	refusals  refusals

	badSetting error // why no request can be written
	badKey     error // why no request can be sent
}

// New returns a client. Faults in config are reported by each call.
func New(config transport.Config, service Service) *Client {
	config.APIKey = strings.TrimSpace(config.APIKey)
	config.KeySource = cmp.Or(config.KeySource, "the environment variable "+service.KeyVariable)
	c := &Client{config: config, header: headers(config, service), http: confined(config.HTTPClient)}

	c.base, c.badSetting = ParseBase(cmp.Or(config.BaseURL, service.DefaultURL))
	c.base.Path, c.base.RawPath = service.Root(c.base.Path), ""
	c.secrets = secretsOf(config, &c.base)
	c.badKey = c.checkKey(service)
	c.queue = newQueue(config, c.base.Host)
	c.refusals.byModel = map[string][]choice{}

	c.settings = string(config.SchemaMode) + string(config.ExtraBody) + service.Settings
	if len(config.ExtraBody) > 0 {
		if c.extraBody, _ = jsonval.Parse(string(config.ExtraBody)); c.extraBody.Kind() != jsonval.Object {
			c.badSetting = misconfigured("the provider's extra body is not a JSON object")
		}
	}
	return c
}

// ParseBase reads a base URL and drops any final slash.
func ParseBase(text string) (url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(text))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The text is not quoted: what cannot be parsed cannot be rid of its password.
		return url.URL{}, misconfigured("the provider's base URL is missing or is not a web address; write it in full, starting with http:// or https://")
	}
	base.Host = strings.ToLower(base.Host)
	base.Path = strings.TrimRight(base.Path, "/")
	return *base, nil
}

func headers(config transport.Config, service Service) http.Header {
	header := http.Header{
		"Accept":       {"application/json"},
		"Content-Type": {"application/json"},
		"User-Agent":   {"intentd"},
	}
	switch {
	case config.APIKey == "" || config.Token != nil:
	case service.KeyHeader == "":
		header.Set("Authorization", "Bearer "+config.APIKey)
	default:
		header.Set(service.KeyHeader, config.APIKey)
	}
	for _, more := range []http.Header{service.Header, config.Header} {
		for name, values := range more {
			header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
	}
	return header
}

func (c *Client) checkKey(service Service) error {
	if strings.ContainsFunc(c.config.APIKey, unicode.IsControl) {
		return misconfigured("the API key holds a line break or other control character; set %s to the key alone", c.config.KeySource)
	}
	for name, values := range c.config.Header {
		if strings.ContainsFunc(strings.Join(values, ""), unicode.IsControl) {
			return misconfigured("the value for the header %s holds a line break or other control character; set it to the value alone", name)
		}
	}
	hasKey := c.config.Token != nil || c.header.Get("Authorization") != "" || c.header.Get(service.KeyHeader) != ""
	if !hasKey && c.base.Hostname() == service.KeyHost {
		return misconfigured("there is no API key for %s; set %s", service.KeyHost, c.config.KeySource)
	}
	return nil
}

// Ready returns why no request can be sent, or nil.
func (c *Client) Ready() error { return cmp.Or(c.badSetting, c.badKey) }

// Address implements [provider.Addressed].
func (c *Client) Address() string {
	if c.settings == "" {
		return c.shownURL("")
	}
	return fmt.Sprintf("%s#%.16x", c.shownURL(""), sha256.Sum256([]byte(c.settings)))
}

// shownURL returns the URL that a request for path goes to, less credentials.
func (c *Client) shownURL(path string) string {
	shown := c.base
	shown.User = nil
	query := shown.Query()
	for name := range query {
		if name != versionParameter {
			query.Set(name, "REDACTED")
		}
	}
	shown.RawQuery = query.Encode()
	return below(shown, path).String()
}

// eventsQuery may end a path. It is Google's way to ask for server-sent events.
const eventsQuery = "alt=sse"

func below(base url.URL, path string) *url.URL {
	path, events := strings.CutSuffix(path, "?"+eventsQuery)
	if base.Path += path; events {
		base.RawQuery = strings.TrimPrefix(base.RawQuery+"&"+eventsQuery, "&")
	}
	return &base
}

// CheckPathModel refuses a model name that, put in a URL, would lead elsewhere.
func CheckPathModel(model string) error {
	if model == "" || strings.ContainsAny(model, `/\`) {
		return misconfigured("`%s` is not the name of a model; write the name alone, with no slash in it", model)
	}
	return nil
}

// confined returns a copy of client that follows a redirect only if it
// repeats the request on the same host. Left alone, net/http would hand the
// body, and any key in a header that it does not know, to whoever is named.
func confined(client *http.Client) *http.Client {
	const maxRedirects = 3
	var own http.Client
	if client != nil {
		own = *client
	} else {
		own.Transport = defaultTransport()
	}
	own.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		first := via[0]
		if len(via) > maxRedirects || next.Method != first.Method ||
			next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return &own
}

func misconfigured(format string, args ...any) *provider.Error {
	return &provider.Error{Fault: provider.Misconfigured, Message: fmt.Sprintf(format, args...)}
}

// Billed returns err with usage added to what it reports as billed.
func Billed(err error, usage provider.Usage) error {
	if usage == (provider.Usage{}) {
		return err
	}
	billed := provider.Error{Fault: provider.Unavailable, Message: err.Error(), Cause: err}
	if failed, ok := errors.AsType[*provider.Error](err); ok {
		billed = *failed
	}
	billed.Usage.Add(usage)
	return &billed
}
