package parse

import (
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/lazy"
)

func isSecretKey(name string) bool {
	switch strings.ToLower(name) {
	case "api_key", "apikey", "api-key", "password", "secret", "redis_url":
		return true
	}
	return strings.HasSuffix(name, "_API_KEY")
}

// failSecret reports a secret. No diagnostic will show the line that it is on.
func (r *reader) failSecret(at diag.Span, message string) {
	r.Conceal(at)
	r.Fail(at, message, "keep the secret in an environment variable, and give only the variable's name in intentd.yaml,\n"+
		"as in `api_key_env: MY_KEY` or `redis_url_env: REDIS_URL`")
}

// variableName reads the name of an environment variable. Whatever else is there may be the secret itself.
func (r *reader) variableName(e entry) string {
	const longestMixed = 24 // a longer name with both digits and small letters is a key
	if !e.IsScalar() {
		r.failSecret(e.Span, e.subject()+" must be the name of an environment variable")
		return ""
	}
	name := r.word(e).Value
	switch bare := strings.Trim(name, "${}"); {
	case !isIdentifier(bare) && name != "", strings.HasPrefix(name, "whsec_"),
		len(name) > longestMixed && strings.ContainsAny(name, "0123456789") && name != strings.ToUpper(name):
		r.failSecret(e.Span, e.subject()+" must be the name of an environment variable, and this looks like its value")
	case bare != name:
		r.Fail(e.Span, e.subject()+" takes the name of the variable alone", "write "+code(bare))
	default:
		return name
	}
	return ""
}

var secretInLine = lazy.Regexp(`(?i:api_key|redis_url|token_env)\w*["']?[:= ]+["']?[A-Z_]*[a-z]|://[^/\s]*@|(?i:bearer)\s+\S|whsec_`)

// concealSecrets covers the secrets in lines that YAML problems keep from being read.
func (r *reader) concealSecrets() {
	if r.Count() == 0 {
		return
	}
	for _, match := range secretInLine().FindAllStringIndex(r.Text, -1) {
		r.Conceal(r.Span(match[0], match[1]))
	}
}
