package guard

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/intentd/intentd/spec"
)

// Keyring knows callers by their bearer tokens. Like a slice, it grows by copy.
type Keyring []key

// key keeps only a digest. Those are all of one length, so comparing them shows nothing of a token's.
type key struct {
	digest [sha256.Size]byte
	caller *Caller
}

// Unnamed returns a keyring of tokens that may call every intent. Each is
// named after its digest, so that it keeps its calls however the list changes.
func Unnamed(secrets []string) (ring Keyring) {
	for _, secret := range secrets {
		if digest := sha256.Sum256([]byte(secret)); secret != "" {
			ring = append(ring, key{digest, &Caller{Name: fmt.Sprintf("unnamed:%x", digest[:5]), may: []spec.Permission{spec.MayCall}, unnamed: true}})
		}
	}
	return ring
}

// With adds a named token, unless one of its secrets is another caller's.
func (k Keyring) With(token spec.Token, secrets []string) (Keyring, error) {
	caller := &Caller{Name: token.Name, Intents: slices.Clone(token.Intents), may: slices.Clone(token.May)}
	if len(caller.may) == 0 {
		caller.may = []spec.Permission{spec.MayCall}
	}
	grown := slices.Clip(k)
	for _, secret := range secrets {
		digest := sha256.Sum256([]byte(secret))
		if other := k.holder(digest); other != nil && other.unnamed {
			return nil, errors.New("its secret is also in INTENTD_TOKENS, where it opens every intent; take it out there, or give this token a new one")
		} else if other != nil {
			return nil, fmt.Errorf("`%s` has the same secret; give each its own", other.Name)
		}
		grown = append(grown, key{digest, caller})
	}
	return grown, nil
}

// Identify returns the holder of the request's bearer token, or nil.
func (k Keyring) Identify(r *http.Request) *Caller {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	return k.Holder(secret)
}

// Holder returns whose secret this is, or nil.
func (k Keyring) Holder(secret string) *Caller { return k.holder(digestOf(secret)) }

func digestOf(secret string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.TrimSpace(secret)))
}

// holder takes the same time whichever key matches.
func (k Keyring) holder(digest [sha256.Size]byte) *Caller {
	found := -1
	for i := range k {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(digest[:], k[i].digest[:]), i, found)
	}
	if found < 0 {
		return nil
	}
	return k[found].caller
}

// Stranger returns the caller of a request that needs no token and has none.
// It sees no intent that any token is kept from.
func (k Keyring) Stranger() *Caller {
	if slices.ContainsFunc(k, func(key key) bool { return !key.caller.Intents.IsAll() }) {
		return &Caller{Intents: spec.Scope{}}
	}
	return &Caller{}
}
