package guard

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/intentd/intentd/spec"
)

const (
	cookieName  = "intentd_session"
	sessionLife = 12 * time.Hour
)

// seal is a cookie's value: when it ends, signed with a token's digest. So it
// holds on every replica, ends with its token, and does not give the token away.
func (k key) seal(end string) string {
	mac := hmac.New(sha256.New, k.digest[:])
	mac.Write([]byte(end))
	return end + "." + hex.EncodeToString(mac.Sum(nil))
}

// SignIn has the browser keep a session for the holder of a secret.
func SignIn(w http.ResponseWriter, r *http.Request, secret string) {
	end := strconv.FormatInt(time.Now().Add(sessionLife).Unix(), 10)
	setCookie(w, r, key{digest: digestOf(secret)}.seal(end), int(sessionLife.Seconds()))
}

// SignOut has the browser drop its session.
func SignOut(w http.ResponseWriter, r *http.Request) { setCookie(w, r, "", -1) }

func setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"), // the browser knows, even where a proxy ends TLS
	})
}

// SignedIn returns the person whose session the request carries, or nil.
// A session is for the console, so it may do all that its token may but call.
func (k Keyring) SignedIn(r *http.Request) *Caller {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return nil
	}
	end, _, _ := strings.Cut(cookie.Value, ".")
	if seconds, err := strconv.ParseInt(end, 10, 64); err != nil || seconds < time.Now().Unix() {
		return nil
	}
	for _, key := range k {
		if person := *key.caller; !person.unnamed && hmac.Equal([]byte(key.seal(end)), []byte(cookie.Value)) {
			person.may = slices.DeleteFunc(slices.Clone(person.may), func(p spec.Permission) bool { return p == spec.MayCall })
			return &person
		}
	}
	return nil
}
