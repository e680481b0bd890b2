package wire

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/intentd/intentd/provider"
)

// explain turns a service's error into a refusal, or into a failure that says what to do.
func (x exchange) explain(c complaint, billed provider.Usage) (provider.Reply, *failure) {
	reply := provider.Reply{Usage: billed}
	if c.blocked() {
		reply.Stop = provider.Refused
		reply.Detail = cmp.Or(x.quote(c.message), "the provider's content filter blocked the request")
		return reply, nil
	}

	fault, happened, fix := x.diagnose(c)
	if x.config.Token != nil && (c.outOfQuota() || c.badKey()) {
		fault = provider.Rejected // another call's token may be of another account
	}
	message := x.base.Host + " " + happened
	if evidence := x.evidence(c); evidence != "" {
		message += " (" + evidence + ")"
	}
	failed := final(fault, message+"; "+fix)
	failed.retry = fault == provider.Unavailable
	failed.hint(strings.TrimSuffix(c.retryDelay, "s"), time.Second)
	return reply, failed
}

func (x exchange) diagnose(c complaint) (fault provider.Fault, happened, fix string) {
	switch {
	case c.outOfQuota():
		return provider.OutOfQuota, "says that the credit or quota is spent", "add credit or raise the limit in the provider's account"
	case c.notFound():
		return provider.Misconfigured, "does not know that model or address", "check the model name and " + x.baseURL()
	case c.badKey() && x.config.Token != nil:
		return provider.Misconfigured, "refused the token", "check that its account may use this model"
	case c.badKey():
		return provider.Misconfigured, "refused access", "it needs a valid API key that may use this model: set " + x.config.KeySource
	case c.status/100 == 3:
		return provider.Misconfigured, "redirects the request, which is not followed as that could give the key away", "correct " + x.baseURL()
	case c.tooLong():
		return provider.Rejected, "finds the request too long", "shorten the input, or use a model that takes more"
	case c.takesNoImages():
		return provider.Rejected, "cannot take images", "use a model that can"
	case c.status == http.StatusTooManyRequests:
		return provider.Unavailable, "is limiting the rate of requests", "try again later, or slow down with `max_concurrent` or `requests_per_minute`"
	case c.passing():
		return provider.Unavailable, "failed to answer", "try again later"
	default:
		return provider.Rejected, "rejected the request", "check the model name, and that the model takes this input, schema and `params`"
	}
}

func (x exchange) evidence(c complaint) string {
	words := x.quote(c.message)
	switch {
	case c.status == 0:
		return words
	case words == "":
		return fmt.Sprintf("HTTP %d", c.status)
	default:
		return fmt.Sprintf("HTTP %d: %s", c.status, words)
	}
}

// noAnswer is a successful response that holds no reply. A wrong base URL
// gives that every time, and a struggling gateway now and then.
func (x exchange) noAnswer(got string) *failure {
	return transient(fmt.Sprintf("%s sent %s instead of a model's reply; check %s and the model name", x.base.Host, got, x.baseURL()))
}

// unreachable is a request that got no response.
func (x exchange) unreachable(err error) *failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the URL, whose query may hold a key
	}
	failed := transient(fmt.Sprintf("%s could not be reached (%s); check that the server is running, and %s",
		x.base.Host, x.quote(err.Error()), x.baseURL()))
	failed.dropped = errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		failed.err.Fault, failed.retry = provider.Misconfigured, false
	}
	return failed
}

func (x exchange) baseURL() string {
	shown := url.URL{Scheme: x.base.Scheme, Host: x.base.Host, Path: x.base.Path}
	return "the base URL (" + x.redact(shown.String(), minSecretInName) + ")"
}
