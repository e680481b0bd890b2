package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/cmd/intentd/cli"
)

func TestDevServesThePageAndTheAPIAndLogsCalls(t *testing.T) {
	dir := t.TempDir()
	log := filepath.Join(dir, "calls.jsonl")
	if err := os.WriteFile(filepath.Join(dir, "hello.yaml"), []byte("prompt: Greet me."), 0o644); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	exited := make(chan int, 1)
	go func() {
		defer stdout.Close()
		exited <- cli.Run(ctx, []string{"dev", "--json", "--addr", "127.0.0.1:0", "--dir", dir, "--store", "off", "--log-calls", log}, nil, stdout, t.Output())
	}()
	var started struct{ URL string }
	if err := json.NewDecoder(printed).Decode(&started); err != nil {
		t.Fatal(err)
	}

	for path, body := range map[string]string{
		"/v1/intents/hello/verify": `{"reply": "from the API"}`,
		"/playground/run":          `{"path": "hello.yaml", "text": "prompt: Hi", "source": "reply", "reply": "from the page"}`,
	} {
		response, err := http.Post(started.URL+path, "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			t.Errorf("%s: %s", path, response.Status)
		}
	}
	stop()
	if code := <-exited; code != 0 {
		t.Errorf("exit code %d", code)
	}
	if calls, _ := os.ReadFile(log); !strings.Contains(string(calls), "from the API") || !strings.Contains(string(calls), "from the page") {
		t.Errorf("the log holds %s", calls)
	}
}
