// Package browser drives a page in a real Chromium, as a person would.
package browser

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var screenshots = flag.String("screenshots", "", "write a picture of each state, light and dark, to this `folder`")

// patience is how long anything may take on a loaded machine.
const patience = 60 * time.Second

// Page is one tab.
type Page struct {
	t   *testing.T
	ctx context.Context
}

// Open starts Chromium at url, or skips the test if there is none. The test
// fails on any exception in the page, and any breach of its content policy.
func Open(t *testing.T, url string) *Page {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	// chromedp adds --no-sandbox by itself, for root only.
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true))...)
	ctx, _ := chromedp.NewContext(allocator)
	messages, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for message, err := range messages {
			isRefusal := strings.HasPrefix(message.Text, "Failed to load resource") // which the page shows in its own words
			if err == nil && !isRefusal {
				t.Errorf("the console says: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // stop ends the browser if this could not
		stop()
		<-watched
	})
	p := &Page{t, ctx}
	p.Do(chromedp.EmulateViewport(1440, 880), chromedp.Navigate(url))
	return p
}

func (p *Page) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Context is for calls to chromedp that a Page has no method for.
func (p *Page) Context() context.Context { return p.ctx }

// Do takes the steps in turn.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	p.must(chromedp.Do(ctx, steps...))
}

// Eval returns the value of an expression as text. In it, $ finds an element.
func (p *Page) Eval(format string, args ...any) string {
	p.t.Helper()
	value, err := p.eval(fmt.Sprintf(format, args...))
	p.must(err)
	return value
}

func (p *Page) eval(expression string) (string, error) {
	return chromedp.Run(p.ctx, chromedp.Evaluate[string]("{ const $ = (selector) => document.querySelector(selector); String("+expression+") }"))
}

// Until waits until an expression is true. It outlasts errors, which a page gives while it navigates.
func (p *Page) Until(format string, args ...any) {
	p.t.Helper()
	expression := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		if value, err := p.eval(expression); value == "true" {
			return
		} else if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s (%v)\nThe page shows:\n%s", expression, err, p.Eval("document.body.innerText"))
		}
	}
}

// See waits until a visible element that matches the selector holds the text.
func (p *Page) See(selector, text string) {
	p.t.Helper()
	p.Until("[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
}

// Click clicks the first element that matches, once there is one.
func (p *Page) Click(selector string) {
	p.t.Helper()
	p.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Press presses each key in turn.
func (p *Page) Press(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	for _, r := range keys {
		events := kb.Encode(r)
		down, up := events[0], events[len(events)-1]
		// Sent as one event, as a keyboard does, the character is held back if the page handles the key.
		if len(modifiers) == 0 {
			down.Text = events[1].Text
		}
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			chromedp.KeyModifiers(modifiers...)(event)
			_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *event)
			p.must(err)
		}
	}
}

// Insert puts text at the caret, as pasting does.
func (p *Page) Insert(text string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	p.must(err)
}

// Fill types over what a field holds.
func (p *Page) Fill(selector, text string) {
	p.t.Helper()
	p.Until("$(%q)?.checkVisibility()", selector)
	p.Eval("($(%[1]q).focus(), $(%[1]q).select())", selector)
	p.Insert(text)
}

// Field is the selector of a form's field.
func Field(name string) string { return fmt.Sprintf("[aria-label=%q]:not(div)", name) }

// Picture writes the page, light and dark, to the folder that -screenshots names.
func (p *Page) Picture(name string) {
	p.t.Helper()
	if *screenshots == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		p.prefer(scheme)
		image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.must(err)
		p.must(os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), image, 0o644))
	}
}

func (p *Page) prefer(scheme string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	p.must(err)
}
