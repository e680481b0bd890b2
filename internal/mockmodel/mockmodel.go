// Package mockmodel is an OpenAI-compatible server for tests, with scripted replies.
package mockmodel

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/intentd/intentd/internal/jsonval"
)

// Start serves the lines of script on loopback, one per request, and then
// the last again and again. A line "HTTP 401" answers with that status.
func Start(script string) *httptest.Server {
	replies := strings.Split(strings.TrimSpace(script), "\n")
	var requests atomic.Int64
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		reply := replies[min(int(requests.Add(1)), len(replies))-1]
		w.Header().Set("Content-Type", "application/json")
		var status int
		if _, err := fmt.Sscanf(reply, "HTTP %d", &status); err == nil {
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"error":{"message":%q}}`, http.StatusText(status))
			return
		}
		w.Write(Completion(reply))
	}))
}

// Completion returns the body of a complete reply that is billed 100 tokens in and 20 out.
func Completion(text string) []byte {
	return fmt.Appendf(nil, `{"model":"mock","choices":[{"message":{"role":"assistant","content":%s},"finish_reason":"stop"}],`+
		`"usage":{"prompt_tokens":100,"completion_tokens":20}}`, jsonval.NewString(text))
}

// Env returns the variables that send every call to the server.
func Env(server *httptest.Server) map[string]string {
	return map[string]string{"OPENAI_BASE_URL": server.URL + "/v1", "INTENTD_MODEL": "openai/mock"}
}
