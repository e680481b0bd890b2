package clients_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/mockmodel"
)

// tally counts how often it has seen each text.
type tally struct {
	sync.Mutex
	seen map[string]int
}

func (t *tally) add(text string) int {
	t.Lock()
	defer t.Unlock()
	t.seen[text]++
	return t.seen[text]
}

// parrot is a model that replies with what the request has between << and >>. In that,
// $TIMES_ASKED is how often the request has come, and $NEVER withholds the reply. With no such marks it is a judge that finds nothing.
func parrot() *httptest.Server {
	requests := tally{seen: map[string]int{}}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := `{"problems": [], "passes": true}`
		if _, rest, marked := strings.Cut(string(body), "<<"); marked {
			escaped, _, _ := strings.Cut(rest, ">>")
			_ = json.Unmarshal([]byte(`"`+escaped+`"`), &reply) // a fuzzer's marks may enclose anything
		}
		if strings.Contains(reply, "$TIMES_ASKED") {
			reply = strings.ReplaceAll(reply, "$TIMES_ASKED", strconv.Itoa(requests.add(string(body))))
		}
		switch {
		case reply == "$NEVER":
			<-r.Context().Done()
		case bytes.Contains(body, []byte(`"stream":true`)):
			w.Header().Set("Content-Type", "text/event-stream")
			for piece := range slices.Chunk([]rune(reply), 4) {
				fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%s}}]}`+"\n\n", jsonval.NewString(string(piece)))
			}
			fmt.Fprint(w, `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
		default:
			w.Write(mockmodel.Completion(reply))
		}
	}))
}

// faultyProxy stands before the service, with the fault that the path begins with.
func faultyProxy(service *url.URL) *httptest.Server {
	forward := func(r *http.Request) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		httputil.NewSingleHostReverseProxy(service).ServeHTTP(answer, r)
		return answer
	}
	requests, mux := tally{seen: map[string]int{}}, http.NewServeMux()
	handle := func(prefix string, handler http.HandlerFunc) {
		mux.Handle(prefix+"/", http.StripPrefix(prefix, handler))
	}
	handle("/html", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Please log in.</html>") })
	handle("/json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"success": true}`)
	})
	handle("/hang", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not see the client leave
		<-r.Context().Done()
	})
	handle("/down-after-first", func(w http.ResponseWriter, r *http.Request) {
		if requests.add(r.URL.Path) > 1 {
			http.Error(w, "Restarting.", http.StatusServiceUnavailable)
			return
		}
		httputil.NewSingleHostReverseProxy(service).ServeHTTP(w, r)
	})
	handle("/cut", func(w http.ResponseWriter, r *http.Request) {
		events := forward(r).Body.Bytes()
		w.Header().Set("Content-Type", "text/event-stream")
		w.Write(events[:len(events)-10])
	})
	handle("/trickle", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for piece := range slices.Chunk(forward(r).Body.Bytes(), 31) {
			w.Write(piece)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(time.Millisecond)
		}
	})
	handle("/lose-first", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if requests.add(string(body)) > 1 {
			httputil.NewSingleHostReverseProxy(service).ServeHTTP(w, r)
			return
		}
		forward(r)
		panic(http.ErrAbortHandler)
	})
	return httptest.NewServer(mux)
}
