package loader_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

func openWithRemote(remote spec.RemoteValidator, use string, options ...loader.Option) (*loader.Catalog, error) {
	intent := "prompt: Pick one.\noutput: {fields: {sku: string, 'id?': integer}}\nvalidators: [" + use + "]\n"
	return loader.OpenFS(fstest.MapFS{"pick.yaml": {Data: []byte(intent)}}, append(options,
		loader.WithConfig(&spec.Config{Validators: map[string]spec.RemoteValidator{"stock": remote}}), loader.WithLogger(slog.New(slog.DiscardHandler)))...)
}

func TestARemoteValidatorsFindingsAreRepaired(t *testing.T) {
	t.Setenv("STOCK_TOKEN", "made-up\n")
	asked := make(chan string, 2)
	stock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked <- fmt.Sprint(r.Method, " ", r.Header["Authorization"], r.Header["Content-Type"], r.Header["Idempotency-Key"], " ", string(body))
		if strings.Contains(string(body), "Z-9") {
			fmt.Fprint(w, `{"findings": ["Z-9 is sold out."]}`)
		} else {
			fmt.Fprint(w, "\ufeff{\"findings\": []}\r\n")
		}
	}))
	defer stock.Close()
	model := scripted.New(scripted.Answer(`{"sku": "Z-9", "id": 9007199254740993}`), scripted.Answer(`{"sku": "A-7"}`))
	catalog, err := openWithRemote(spec.RemoteValidator{URL: stock.URL, TokenEnv: "STOCK_TOKEN"}, "{name: stock, with: {least: 2}}",
		loader.WithProvider("test", model), loader.WithModels("test/model"))
	if err != nil {
		t.Fatal(err)
	}
	result := catalog.Run(t.Context(), "pick", "a pen", engine.WithFacts(map[string]string{"shop": "north"}))
	if !result.Success || len(result.Issues) != 1 || !strings.Contains(fmt.Sprint(model.Requests()[1].Messages), "Z-9 is sold out.") {
		t.Fatalf("got %s with %v", result.Ending, result.Issues)
	}
	const want = `POST [Bearer made-up] [application/json] [] {"value":{"sku":"Z-9","id":9007199254740993},"input":"a pen","context":{"shop":"north"},"with":{"least":2}}`
	if got := <-asked; got != want {
		t.Errorf("the validator got\n%s\nwant\n%s", got, want)
	}
}

func TestARemoteValidatorThatBreaksItsContractNeverPasses(t *testing.T) {
	const pass = `{"findings": []}`
	answer := func(status int, body string, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				fmt.Fprint(w, pass)
				return
			}
			if len(header) > 0 {
				w.Header().Set(header[0], header[1])
			}
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	stall := func(after string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if after != "" {
				fmt.Fprint(w, after)
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		}
	}
	for name, c := range map[string]struct {
		serve  http.HandlerFunc
		remote spec.RemoteValidator
		says   string
	}{
		"down":              {says: "see that the validator is running"},
		"hangs up":          {serve: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, says: "see that the validator is running"},
		"slow":              {stall(""), spec.RemoteValidator{Timeout: 20 * time.Millisecond}, "no answer within 20ms"},
		"never ends":        {stall(pass), spec.RemoteValidator{Timeout: 20 * time.Millisecond}, "no answer within 20ms"},
		"no token":          {answer(200, pass), spec.RemoteValidator{TokenEnv: "NOT_SET"}, "NOT_SET is not set"},
		"500":               {serve: answer(500, pass), says: "the status 500"},
		"202":               {serve: answer(202, pass), says: "the status 202"},
		"204":               {serve: answer(204, ""), says: "the status 204"},
		"redirects":         {serve: answer(307, pass, "Location", "/elsewhere"), says: "the status 307"},
		"cut short":         {serve: answer(200, pass, "Content-Length", "99"), says: "broke off"},
		"empty":             {serve: answer(200, ""), says: "not usable JSON"},
		"a page":            {serve: answer(200, "<p>private</p>"), says: "not usable JSON"},
		"two verdicts":      {serve: answer(200, pass+`{"findings": ["private"]}`), says: "not usable JSON"},
		"a repeated key":    {serve: answer(200, `{"findings": ["private"], "findings": []}`), says: "not usable JSON"},
		"huge":              {serve: answer(200, pass+strings.Repeat(" ", 1<<20)), says: "more than 1 MiB"},
		"no findings":       {serve: answer(200, `{}`), says: "no list"},
		"null":              {serve: answer(200, `{"findings": null}`), says: "no list"},
		"capitals":          {serve: answer(200, `{"Findings": []}`), says: "no list"},
		"a bare list":       {serve: answer(200, `[]`), says: "no list"},
		"an error beside":   {serve: answer(200, `{"findings": [], "error": "private"}`), says: "other fields"},
		"a null as finding": {serve: answer(200, `{"findings": [null]}`), says: "not text"},
	} {
		t.Run(name, func(t *testing.T) {
			stock := httptest.NewServer(c.serve)
			defer stock.Close()
			if c.serve == nil {
				stock.Close()
			}
			c.remote.URL = stock.URL + "/sku?key=private"
			catalog, err := openWithRemote(c.remote, "{name: stock, on_fail: warn}")
			if err != nil {
				t.Fatal(err)
			}
			result := catalog.Verify(t.Context(), "pick", "a pen", `{"sku": "A-7"}`)
			if said := fmt.Sprint(result.Issues); result.Success || result.Ending != engine.EndAborted || !strings.Contains(said, c.says) || strings.Contains(said, "private") {
				t.Errorf("got %s with %s, want an abort that says %q", result.Ending, said, c.says)
			}
		})
	}
}

func TestRemoteValidatorsStayOutOfTheAppsRegistry(t *testing.T) {
	own := registry.New()
	catalog, err := openWithRemote(spec.RemoteValidator{}, "late", loader.WithRegistry(own), loader.WithSettleTime(0))
	if err != nil {
		t.Fatal(err)
	}
	check := func(context.Context, registry.Data, registry.Call) ([]string, error) { return nil, nil }
	registry.Add(own, "late", check)
	if _, err := catalog.Lookup("pick"); err == nil {
		t.Error("the intent loaded before its validator was there")
	}
	reloadErr := catalog.Reload()
	if _, err := catalog.Lookup("pick"); errors.Join(reloadErr, err) != nil {
		t.Errorf("a validator that was added later: %v", errors.Join(reloadErr, err))
	}
	registry.Add(own, "stock", check)
	if _, err := openWithRemote(spec.RemoteValidator{}, "stock", loader.WithRegistry(own)); err == nil || !strings.Contains(err.Error(), "`stock`") {
		t.Errorf("two validators of one name: got %v", err)
	}
}
