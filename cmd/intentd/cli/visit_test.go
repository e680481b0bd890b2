package cli_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/intentd/intentd/cmd/intentd/cli"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/store"
)

func TestCommandsSayWhatACallWaitsFor(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	validator := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"findings": []}`) }))
	defer validator.Close()
	t.Chdir(t.TempDir())
	must(errors.Join(
		os.Mkdir("intents", 0o700),
		os.WriteFile("intentd.yaml", []byte("validators: {stock: {url: '"+validator.URL+"'}}\n"), 0o600),
		os.WriteFile("intents/note.yaml", []byte(`
prompt: Answer this.
rules: [{rule: output == 'never', message: Ask., on_fail: review}]
validators: [{name: stock, on_fail: stop}]
`), 0o600),
	))
	config, err := loader.ReadConfig("intentd.yaml")
	must(err)
	kept, err := store.Open("store.db")
	must(err)
	defer kept.Close()
	catalog, err := loader.Open("intents", loader.WithConfig(config), loader.WithStore(kept), loader.WithoutWatching())
	must(err)
	defer catalog.Close()
	calls, err := queue.Open(kept, catalog, queue.Config{})
	must(err)
	defer calls.Close()

	queued, err := calls.Submit(t.Context(), queue.Request{Intent: "note", Input: "Hello"})
	must(err)
	held, err := calls.Run(t.Context(), queue.Request{Intent: "note", Input: "Hello", Reply: new("Yes"), Key: "k"})
	must(err)
	validator.Close()

	for command, want := range map[string]string{
		"calls": "1 call waiting and 0 running. The oldest is " + queued,
		"review correct --set value=No " + held.ID: "see that the validator is running",
	} {
		var out strings.Builder
		cli.Run(t.Context(), append(strings.Fields(command), "--store", "store.db"), nil, &out, &out)
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s printed:\n%s", command, &out)
		}
	}
}
