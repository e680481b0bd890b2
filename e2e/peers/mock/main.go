// Mock is an OpenAI-compatible chat completions server with precomputed replies.
// It listens on 127.0.0.1 and prints its base URL.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/intentd/intentd/e2e/peers/bench"
)

func main() {
	dir := flag.String("workloads", "workloads", "folder of workloads")
	port := flag.Int("port", 0, "port; 0 picks a free one")
	delay := flag.Duration("delay", 0, "latency added to every reply")
	dump := flag.Bool("dump", false, "print every request body to standard error")
	flag.Parse()

	read := func(name, file string) []byte {
		return bytes.TrimSpace(bench.Must(os.ReadFile(filepath.Join(*dir, name, file))))
	}
	bodies := map[string][]byte{}
	for _, name := range []string{"small", "medium", "large"} {
		bodies[name] = completion(name, read(name, "reply.json"))
	}
	for name, edit := range map[string]func(map[string]any){
		"small-range":   func(m map[string]any) { m["confidence"] = 1.5 },
		"small-type":    func(m map[string]any) { m["confidence"] = "0.93" },
		"small-missing": func(m map[string]any) { delete(m, "urgent") },
		"small-extra":   func(m map[string]any) { m["note"] = "not in the schema" },
	} {
		m := bench.Decode[map[string]any](read("small", "reply.json"))
		edit(m)
		bodies[name] = completion(name, bench.Must(json.Marshal(m)))
	}
	broken := bench.Decode[bench.Invoice](read("medium", "reply.json"))
	broken.Lines[7].UnitPrice++
	bodies["medium-broken"] = completion("medium-broken", bench.Must(json.Marshal(broken)))

	var requests, firstMessages atomic.Int64
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		buf := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buf)
		buf.Reset()
		if _, err := buf.ReadFrom(http.MaxBytesReader(w, r.Body, 16<<20)); err != nil {
			fail(w, http.StatusBadRequest, err.Error())
			return
		}
		req := buf.Bytes()
		if *dump {
			fmt.Fprintf(os.Stderr, "%s\n", req)
		}
		// Every 64th request is checked in full: the mock shares the machine with the driver.
		if requests.Add(1)%64 == 1 && !json.Valid(req) {
			fail(w, http.StatusBadRequest, "the request is not JSON")
			return
		}
		name := model(req)
		if name == "medium-repair" {
			n := int64(bytes.Count(req, []byte(`"role"`)))
			firstMessages.CompareAndSwap(0, n)
			name = "medium-broken"
			if n > firstMessages.Load() {
				name = "medium"
			}
		}
		body, ok := bodies[name]
		if !ok {
			fail(w, http.StatusNotFound, "unknown model "+strconv.Quote(name))
			return
		}
		time.Sleep(*delay)
		h := w.Header()
		h.Set("Content-Type", "application/json")
		h.Set("Content-Length", strconv.Itoa(len(body)))
		h.Set("X-Request-Id", "req_5f1c0a7e9b3d4c62a8e1f0b7d2c94a36")
		w.Write(body)
	})
	// Reset forgets the first request's message count and answers with the requests since the last reset.
	mux.HandleFunc("POST /v1/reset", func(w http.ResponseWriter, _ *http.Request) {
		firstMessages.Store(0)
		fmt.Fprintln(w, requests.Swap(0))
	})

	l := bench.Must(net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(*port)))
	fmt.Printf("http://%s/v1\n", l.Addr())
	log.Fatal(http.Serve(l, mux))
}

// model finds the model name without decoding the request. Quotes inside
// JSON strings are escaped, so prompt text cannot match.
func model(req []byte) string {
	_, rest, _ := bytes.Cut(req, []byte(`"model"`))
	_, rest, _ = bytes.Cut(rest, []byte(`"`))
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(name)
}

func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"error": map[string]string{"message": message, "type": "invalid_request_error"}})
}

func completion(model string, content []byte) []byte {
	out := len(content) / 4
	in := 120 + out*2/3
	return fmt.Appendf(nil, `{
  "id": "chatcmpl-B9MHDbslfkBeAs8l4bebGdFOJ6PeG",
  "object": "chat.completion",
  "created": 1741570283,
  "model": %q,
  "choices": [
    {
      "index": 0,
      "message": {
        "role": "assistant",
        "content": %s,
        "refusal": null,
        "annotations": []
      },
      "logprobs": null,
      "finish_reason": "stop"
    }
  ],
  "usage": {
    "prompt_tokens": %d,
    "completion_tokens": %d,
    "total_tokens": %d,
    "prompt_tokens_details": {
      "cached_tokens": 0,
      "audio_tokens": 0
    },
    "completion_tokens_details": {
      "reasoning_tokens": 0,
      "audio_tokens": 0,
      "accepted_prediction_tokens": 0,
      "rejected_prediction_tokens": 0
    }
  },
  "service_tier": "default",
  "system_fingerprint": "fp_fc9f1d7035"
}
`, model, bench.Must(json.Marshal(string(content))), in, out, in+out)
}
