// Package console_test drives the console of `intentd serve` and `intentd dev` in real browsers.
package console_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/intentd/intentd/e2e/internal/browser"
	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/internal/mockmodel"
)

func TestMain(m *testing.M) { built.Main(m) }

const prices = "prices: {openai/mock: {input: 1, output: 5}}\n"

// project is a folder, and the one intentd that runs in it.
type project struct {
	*testing.T
	dir, url string
	env      []string // all of it, so that no real model is ever configured
	token    string   // for what the test sends as the app
}

// newProject has a model on loopback, whose reply to each request is scripted by a function.
func newProject(t *testing.T, reply func(request string) string) *project {
	p := &project{T: t, dir: t.TempDir()}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.Write(mockmodel.Completion(reply(string(request))))
	}))
	t.Cleanup(model.Close)
	p.env = []string{"INTENTD_STORE=" + p.path("store.db")}
	for name, value := range mockmodel.Env(model) {
		p.env = append(p.env, name+"="+value)
	}
	return p
}

// newShop is a project with the intents of testdata.
func newShop(t *testing.T) *project {
	p := newProject(t, takeOrder)
	p.must(os.CopyFS(p.dir, os.DirFS("testdata")))
	p.write("intentd.yaml", prices)
	return p
}

var orderLine = regexp.MustCompile(`(\d+) x (A-\d+)`)

// takeOrder copies "40 x A-1192" from the prompt, and goes wrong where a word there tells it to.
func takeOrder(request string) string {
	found := orderLine.FindStringSubmatch(request)
	if found == nil {
		return "Hello, and welcome."
	}
	quantity, sku, rest := found[1], found[2], ""
	switch {
	case strings.Contains(request, "smudged") && !strings.Contains(request, "does not mention"):
		sku = "A-0000"
	case strings.Contains(request, "in dozens") && len(quantity) > 1:
		quantity = quantity[:1]
	case strings.Contains(request, "15 November"):
		rest = `, "deliver_by": "2027-11-15"`
	}
	return fmt.Sprintf(`{"sku": %q, "quantity": %s%s}`, sku, quantity, rest)
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(file string) string { return filepath.Join(p.dir, file) }

func (p *project) write(file, text string) {
	p.Helper()
	p.must(os.WriteFile(p.path(".next"), []byte(text), 0o600))
	p.must(os.Rename(p.path(".next"), p.path(file)))
}

// change edits the intent `order` on disk, and waits until the service has taken that.
func (p *project) change(old, text string) {
	p.Helper()
	data, err := os.ReadFile(p.path("intents/order.yaml"))
	p.must(err)
	before := p.ask("/v1/intents/order", "")["since"]
	p.write("intents/order.yaml", strings.Replace(string(data), old, text, 1))
	for deadline := time.Now().Add(time.Minute); p.ask("/v1/intents/order", "")["since"] == before; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("the edit was never taken")
		}
	}
}

func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), built.Binary, args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

var loopback = regexp.MustCompile(`(?:url=|is at )(http://127\.0\.0\.1:\d+)`)

// start runs `serve` or `dev`.
func (p *project) start(command string) *project {
	p.Helper()
	cmd := p.command(command, "--addr", "127.0.0.1:0")
	output, err := cmd.StdoutPipe()
	p.must(err)
	cmd.Stderr = cmd.Stdout
	p.must(cmd.Start())
	p.Cleanup(func() { _ = cmd.Wait() }) // killed as the test's context ends
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); said = append(said, lines.Text()) {
		if found := loopback.FindStringSubmatch(lines.Text()); found != nil {
			p.url = found[1]
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return p
		}
	}
	p.Fatalf("intentd %s ended:\n%s", command, strings.Join(said, "\n"))
	return nil
}

// ask sends a request as the app would: a POST if it has a body.
func (p *project) ask(path, body string) (answer map[string]any) {
	p.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(p.Context(), method, p.url+path, strings.NewReader(body))
	p.must(err)
	request.Header.Set("Authorization", "Bearer "+p.token)
	response, err := http.DefaultClient.Do(request)
	p.must(err)
	defer response.Body.Close()
	p.must(json.NewDecoder(response.Body).Decode(&answer))
	return answer
}

// call returns the id of the call that it makes.
func (p *project) call(intent string, input any) string {
	p.Helper()
	body, err := json.Marshal(map[string]any{"input": input})
	p.must(err)
	result := p.ask("/v1/intents/"+intent+"/run", string(body))
	id, ok := result["id"].(string)
	if !ok {
		p.Fatalf("the call gave %v", result)
	}
	return id
}

func (p *project) order(email string) string {
	return p.call("order", map[string]string{"email": email})
}

// wantReview holds a call's review against its status, value, author and note.
func (p *project) wantReview(id, want string) {
	p.Helper()
	review, _ := p.ask("/v1/calls/"+id, "")["review"].(map[string]any)
	if got := fmt.Sprintf("%v|%v|%v|%v", review["status"], review["value"], review["by"], review["note"]); got != want {
		p.Errorf("the review is %s, want %s", got, want)
	}
}

type page struct {
	*project
	*browser.Page
}

func (p *project) open(path string) *page { return &page{p, browser.Open(p.T, p.url+path)} }

// goTo follows a link of the bar.
func (p *page) goTo(title string) {
	p.Helper()
	p.Click(fmt.Sprintf("#nav a[href$='#%s']", strings.ToLower(title)))
	p.Until("$('h1')?.textContent === %q && $('#page').ariaBusy === 'false'", title)
}

// press clicks the button or link with that text.
func (p *page) press(text string) {
	p.Helper()
	const find = "[...document.querySelectorAll('button, a, summary')].findLast((e) => e.checkVisibility() && e.textContent.startsWith(%q))"
	p.Until("Boolean("+find+")", text)
	p.Eval(find+".click()", text)
}

func (p *page) choose(selector, value string) {
	p.Helper()
	p.Eval("($(%[1]q).value = %[2]q, $(%[1]q).dispatchEvent(new Event('change')))", selector, value)
}

// edit selects some text in the editor and types over it.
func (p *page) edit(old, text string) {
	p.Helper()
	p.Until("Boolean($('#source')?.value.includes(%q))", old)
	p.Eval("((e, old) => (e.focus(), e.setSelectionRange(e.value.indexOf(old), e.value.indexOf(old) + old.length)))($('#source'), %q)", old)
	p.Insert(text)
}

// read waits as a person would, since the page takes no decision straight after another.
func (p *page) read(selector, text string) {
	p.Helper()
	p.See(selector, text)
	time.Sleep(350 * time.Millisecond)
}

// inspect holds the page to a phone's width and to axe, and takes its pictures.
func (p *page) inspect(name string) {
	p.Helper()
	p.Do(chromedp.EmulateViewport(390, 844))
	p.Until("innerWidth === 390 && document.documentElement.scrollWidth <= innerWidth")
	p.Picture(name + "-phone")
	p.Do(chromedp.EmulateViewport(1440, 880))
	p.Until("innerWidth === 1440")
	p.Picture(name)
	p.Audit()
}

var field = browser.Field
