package playground_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// page is the playground of a project, open in a browser.
type page struct {
	*project
	ctx context.Context
}

// open fails the test on any exception in the page, and any breach of its content policy.
func (p *project) open(file string) *page {
	url := p.dev()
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
				p.Errorf("the console says: %s", message.Text)
			}
		}
	}()
	p.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // stop ends the browser if this could not
		stop()
		<-watched
	})
	page := &page{p, ctx}
	page.do(chromedp.EmulateViewport(1440, 880), chromedp.Navigate(url+"/#"+file))
	return page
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	p.must(chromedp.Do(ctx, steps...))
}

// eval returns the value of an expression as text. In it, $ finds an element.
func (p *page) eval(format string, args ...any) string {
	p.Helper()
	expression := "{ const $ = (selector) => document.querySelector(selector); String(" + fmt.Sprintf(format, args...) + ") }"
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](expression))
	p.must(err)
	return value
}

func (p *page) until(format string, args ...any) {
	p.Helper()
	for deadline := time.Now().Add(patience); p.eval(format, args...) != "true"; time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("never true: %s\nThe page shows:\n%s", fmt.Sprintf(format, args...), p.eval("document.body.innerText"))
		}
	}
}

// see waits until a visible element that matches the selector holds the text.
func (p *page) see(selector, text string) {
	p.Helper()
	p.until("[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
}

func (p *page) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

func (p *page) press(keys string, modifiers ...chromedp.Modifier) {
	p.Helper()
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

func (p *page) insert(text string) {
	p.Helper()
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	p.must(err)
}

// fill types over what a field holds.
func (p *page) fill(selector, text string) {
	p.Helper()
	p.until("$(%q)?.checkVisibility()", selector)
	p.eval("($(%[1]q).focus(), $(%[1]q).select())", selector)
	p.insert(text)
}

// edit selects some text in the editor and types over it.
func (p *page) edit(old, text string) {
	p.Helper()
	p.until("$('#source').value.includes(%q)", old)
	p.eval("((e, old) => (e.focus(), e.setSelectionRange(e.value.indexOf(old), e.value.indexOf(old) + old.length)))($('#source'), %q)", old)
	p.insert(text)
}

func field(name string) string { return fmt.Sprintf("[aria-label=%q]:not(div)", name) }

func (p *page) picture(name string) {
	p.Helper()
	if *screenshots == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		p.must(err)
		image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.must(err)
		p.must(os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), image, 0o644))
	}
}
