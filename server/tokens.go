package server

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/spec"
)

// SetTokens replaces the named tokens, with effect from the next request. Those
// of [Config] stay. A server that has had a token asks for one from then on,
// even if none is left.
//
// A token that cannot be used, for want of its secret say, is left out, and the
// error says why. The others take effect, so that no mistake delays a revocation.
func (s *Server) SetTokens(tokens []spec.Token) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	keyring := guard.Unnamed(s.config.Tokens)
	var mistakes []error
	for i, token := range tokens {
		secrets, err := secretsOf(token)
		if token.Name == "" || slices.ContainsFunc(tokens[:i], func(other spec.Token) bool { return other.Name == token.Name }) {
			err = fmt.Errorf("token %d needs a name of its own", i+1)
		}
		if err == nil {
			keyring, err = keyring.With(token, secrets)
		}
		mistakes = append(mistakes, err)
	}
	s.admitOnly(keyring, s.access.Load().guarded || len(tokens) > 0)
	return errors.Join(mistakes...)
}

func secretsOf(token spec.Token) ([]string, error) {
	text, place := token.Secret, "its Secret"
	switch {
	case token.SecretEnv != "":
		text, place = os.Getenv(token.SecretEnv), "the variable "+token.SecretEnv
	case token.SecretFile != "":
		data, err := os.ReadFile(token.SecretFile)
		if err != nil {
			return nil, fmt.Errorf("the token `%s` has no secret: the file %s cannot be read: %w", token.Name, token.SecretFile, cmp.Or(errors.Unwrap(err), err))
		}
		text, place = string(data), "the file "+token.SecretFile
	}
	secrets := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(secrets) == 0 {
		return nil, fmt.Errorf("the token `%s` has no secret: put a long random string in %s", token.Name, place)
	}
	return secrets, nil
}
