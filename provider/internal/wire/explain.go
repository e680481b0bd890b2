package wire

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/intentd/intentd/provider"
)

// The causes of errors that a codec may be able to do something about.
var (
	ErrTooLong     = errors.New("the request is too long for the model")
	ErrOutOfMemory = errors.New("the server has too little memory for the model")
)

// explain turns a service's error into the reply that it stands for, or into a failure that says what to do.
func (x exchange) explain(c complaint, billed provider.Usage) (provider.Reply, *failure) {
	reply := provider.Reply{Usage: billed}
	if c.blocked() {
		reply.Stop = provider.Refused
		reply.Detail = cmp.Or(x.quote(c.message), "the provider's content filter blocked the request")
		return reply, nil
	}
	if c.has("json_validate_failed") { // Groq's word for a model that broke the schema
		reply.Stop, reply.Detail = provider.BrokeSchema, x.quote(c.message)
		if !x.leaksKey(c.generation) {
			reply.Text = c.generation
		}
		return reply, nil
	}

	fault, happened, fix := x.diagnose(c)
	if x.config.Token != nil && (c.outOfQuota() || c.badKey() || c.onHold()) {
		fault = provider.Rejected // another call's token may be of another account
	}
	message := x.base.Host + " " + happened
	if evidence := x.evidence(c); evidence != "" {
		message += " (" + evidence + ")"
	}
	failed := final(fault, message+"; "+fix)
	failed.complaint, failed.retry = &c, fault == provider.Unavailable && !c.outOfMemory()
	switch {
	case c.outOfMemory():
		failed.err.Cause = ErrOutOfMemory
	case fault == provider.Rejected && c.tooLong():
		failed.err.Cause = ErrTooLong
	}
	failed.hint(strings.TrimSuffix(c.retryDelay, "s"), time.Second)
	return reply, failed
}

func (x exchange) diagnose(c complaint) (fault provider.Fault, happened, fix string) {
	switch {
	case c.outOfQuota():
		return provider.OutOfQuota, "says that the credit or quota is spent", "add credit or raise the limit in the provider's account"
	case c.onHold():
		return provider.Misconfigured, "has put the account on hold", "ask the provider to lift that, or use another account's key"
	case c.noRoute():
		return provider.Rejected, "has no route to that model for this request", "leave out its files or `params`, set `schema_mode: prompt` for the provider, or use another model"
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
	case c.outOfMemory():
		return provider.Unavailable, "has too little memory for the model", "free some, lower `context_tokens`, or use a smaller model"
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
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		failed.err.Fault, failed.retry = provider.Misconfigured, false
	}
	return failed
}

func (x exchange) baseURL() string {
	shown := url.URL{Scheme: x.base.Scheme, Host: x.base.Host, Path: x.base.Path}
	return "the base URL (" + x.redact(shown.String(), minSecretInName) + ")"
}
