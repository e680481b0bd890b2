package playground_test

import (
	"github.com/chromedp/chromedp"

	"github.com/intentd/intentd/e2e/internal/browser"
)

// page is the playground of a project, open in a browser.
type page struct {
	*project
	*browser.Page
}

func (p *project) open(file string) *page {
	return &page{p, browser.Open(p.T, p.dev("127.0.0.1:0")+"/#"+file)}
}

// edit selects some text in the editor and types over it.
func (p *page) edit(old, text string) {
	p.Helper()
	p.Until("$('#source').value.includes(%q)", old)
	p.Eval("((e, old) => (e.focus(), e.setSelectionRange(e.value.indexOf(old), e.value.indexOf(old) + old.length)))($('#source'), %q)", old)
	p.Insert(text)
}

// goTo opens a file, and waits until it is checked.
func (p *page) goTo(file string) {
	p.Helper()
	p.Eval("location.hash = %q", file)
	p.See("#path", file)
	p.See("#problem-count", "")
}

// reload loads the page again, whatever is unsaved.
func (p *page) reload() {
	p.Helper()
	p.Eval("(BeforeUnloadEvent.prototype.preventDefault = () => {}, 0)") // or the browser would ask first
	p.Do(chromedp.Reload())
}

func (p *page) control(key string) {
	p.Helper()
	p.Press(key, chromedp.ModifierCtrl)
}

// paste checks a reply.
func (p *page) paste(reply string) {
	p.Helper()
	p.Click("[name=source][value=reply]")
	p.Fill("#reply", reply)
	p.Click("#run")
}

// look takes a picture of the page, and checks that it is accessible.
func (p *page) look(name string) {
	p.Helper()
	p.Picture(name)
	p.Audit()
}

var field = browser.Field
