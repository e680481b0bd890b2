package server

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/spec"
)

// SetTokens replaces the named tokens, with effect from the next request. Those
// of [Config] stay. A server that has had a token asks for one from then on,
// even if none is left.
//
// A token that cannot be used, for want of its secret say, keeps the settings
// that it had or else is left out, and the error says why. The others take
// effect, so that no mistake delays a revocation.
func (s *Server) SetTokens(tokens []spec.Token) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	last := s.access.Load()
	next := &access{keyring: guard.Unnamed(s.config.Tokens), guarded: last.guarded || len(tokens) > 0}
	var mistakes []error
	for _, token := range tokens {
		err := s.addToken(next, token)
		if before := slices.IndexFunc(last.named, named(token.Name)); err != nil && before >= 0 && s.addToken(next, last.named[before]) == nil {
			err = fmt.Errorf("%w; until then it keeps its last good settings", err)
		}
		mistakes = append(mistakes, err)
	}
	if next.guarded != last.guarded || !reflect.DeepEqual(next.keyring, last.keyring) || !reflect.DeepEqual(next.named, last.named) {
		s.admitOnly(next)
		s.logTokens(next.named)
	}
	return errors.Join(mistakes...)
}

func (s *Server) logTokens(tokens []spec.Token) {
	var callers, intents []string
	for _, status := range s.catalog.Status() {
		intents = append(intents, status.Name)
	}
	for _, token := range tokens {
		callers = append(callers, token.Name)
		for _, item := range token.Intents {
			if !slices.ContainsFunc(intents, spec.Scope{item}.Includes) {
				s.config.Logger.Warn("an item of a token's `intents` matches no intent yet; check its spelling", "caller", token.Name, "item", item)
			}
		}
	}
	s.config.Logger.Info("the named tokens are set", "callers", callers)
}

func named(name string) func(spec.Token) bool {
	return func(token spec.Token) bool { return token.Name == name }
}

func (s *Server) addToken(to *access, token spec.Token) error {
	if token.Name == "" || slices.ContainsFunc(to.named, named(token.Name)) {
		return fmt.Errorf("each token needs a name of its own, and %q is not one", token.Name)
	}
	secrets, err := secretsOf(token)
	var keyring guard.Keyring
	if err == nil {
		keyring, err = to.keyring.With(token, secrets)
	}
	if err == nil {
		err = s.setBudget(token)
	}
	if err != nil {
		return fmt.Errorf("the token `%s` cannot be used: %w", token.Name, err)
	}
	to.keyring, to.named = keyring, append(to.named, token)
	return nil
}

func secretsOf(token spec.Token) (secrets []string, _ error) {
	text, place := token.Secret, "its Secret"
	switch {
	case token.SecretEnv != "":
		var set bool
		if text, set = os.LookupEnv(token.SecretEnv); !set {
			return nil, fmt.Errorf("the variable %s was not set when the service started; set it and start again, or use `token_file`, which needs no restart", token.SecretEnv)
		}
		place = "the variable " + token.SecretEnv
	case token.SecretFile != "":
		data, err := os.ReadFile(token.SecretFile)
		if err != nil {
			return nil, fmt.Errorf("the file %s cannot be read (%w); put a long random string in it", token.SecretFile, cmp.Or(errors.Unwrap(err), err))
		}
		text, _, _ = transform.String(textunicode.BOMOverride(transform.Nop), string(data)) // what does not decode opens nothing
		place = "the file " + token.SecretFile
	}
	for secret := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' || r == '\r' }) {
		switch secret = strings.TrimSpace(secret); {
		case strings.ContainsFunc(secret, unicode.IsSpace), strings.HasPrefix(secret, "#"): // a remark must not become a token
			return nil, fmt.Errorf("%s holds more than secrets; leave only those, with no spaces in them, separated by commas or line breaks", place)
		case secret != "":
			secrets = append(secrets, secret)
		}
	}
	if len(secrets) == 0 {
		return nil, fmt.Errorf("%s is empty; put a long random string in it", place)
	}
	return secrets, nil
}
