package wire

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/intentd/intentd/provider/transport"
)

const (
	redacted = "[redacted]"

	// Local servers get stand-in keys such as "x" or "ollama", which are
	// ordinary words too. The more a text matters, the longer a secret must
	// be before that text is touched.
	minSecretInWords  = 4
	minSecretInName   = 8
	minSecretInAnswer = 20 // shorter than any maker's key

	// maxQuoteBytes bounds what is repeated of a service's words.
	maxQuoteBytes = 600
	// versionParameter is the one part of a query that is known to be no secret.
	versionParameter = "api-version"
)

// secrets are the texts to keep out of messages, the longest first.
type secrets []string

func secretsOf(config transport.Config, base *url.URL) secrets {
	found := []string{config.APIKey}
	for _, values := range config.Header {
		for _, value := range values {
			_, credential, _ := strings.Cut(value, " ") // as in "Bearer ..."
			found = append(found, value, credential)
		}
	}
	for name, values := range base.Query() {
		if name != versionParameter {
			found = append(found, values...)
		}
	}
	if user := base.User; user != nil {
		password, _ := user.Password()
		pair := user.Username() + ":" + password
		found = append(found, user.Username(), password, pair, base64.StdEncoding.EncodeToString([]byte(pair)))
	}
	for _, secret := range found {
		found = append(found, url.QueryEscape(secret))
	}
	found = slices.DeleteFunc(found, func(secret string) bool { return len(secret) < minSecretInWords })
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(found)
}

// redact replaces the secrets of at least minBytes.
func (x exchange) redact(text string, minBytes int) string {
	if len(x.token) >= minBytes {
		text = strings.ReplaceAll(text, x.token, redacted)
	}
	for _, secret := range x.secrets {
		if len(secret) >= minBytes {
			text = strings.ReplaceAll(text, secret, redacted)
		}
	}
	return text
}

// quote makes a service's words fit for a message: short, on one line and free of secrets.
func (x exchange) quote(text string) string {
	if text == "" {
		return ""
	}
	// Redacting comes first, or the cut could leave half a key.
	text = x.redact(text, minSecretInWords)
	for _, key := range []string{x.config.APIKey, x.token} { // a service may itself have cut it short
		for size := len(key) - 1; size >= minSecretInAnswer && strings.Contains(text, key[:minSecretInAnswer]); size-- {
			text = strings.ReplaceAll(text, key[:size], redacted)
		}
	}
	if len(text) > maxQuoteBytes {
		text = text[:maxQuoteBytes] + "…"
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.ToValidUTF8(strings.Join(words, " "), string(unicode.ReplacementChar))
}

// leaksKey reports whether an answer holds a credential. Such an answer cannot
// be redacted, for that would change the value.
func (x exchange) leaksKey(answer string) bool {
	leaked := func(secret string) bool { return x.isCredential(secret) && strings.Contains(answer, secret) }
	return leaked(x.token) || slices.ContainsFunc(x.secrets, leaked)
}

// isCredential is false of a header that holds a phrase or an address, such as an app's name or site.
func (x exchange) isCredential(secret string) bool {
	return len(secret) >= minSecretInAnswer && (secret == x.config.APIKey || !strings.Contains(secret, " ") && !strings.Contains(secret, "://"))
}

// keyStart returns the offset from which text may yet turn out to be a credential, or its length.
func (x exchange) keyStart(text string) int {
	start := len(text)
	look := func(secret string) {
		if !x.isCredential(secret) {
			return
		}
		for at := max(0, len(text)-len(secret)); at < start; at++ {
			if strings.HasPrefix(secret, text[at:]) {
				start = at
			}
		}
	}
	look(x.token)
	for _, secret := range x.secrets {
		look(secret)
	}
	return start
}
