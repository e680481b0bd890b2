package playground_test

import "github.com/intentd/intentd/e2e/internal/browser"

// page is the playground of a project, open in a browser.
type page struct {
	*project
	*browser.Page
}

func (p *project) open(file string) *page {
	return &page{p, browser.Open(p.T, p.dev()+"/#"+file)}
}

// edit selects some text in the editor and types over it.
func (p *page) edit(old, text string) {
	p.Helper()
	p.Until("$('#source').value.includes(%q)", old)
	p.Eval("((e, old) => (e.focus(), e.setSelectionRange(e.value.indexOf(old), e.value.indexOf(old) + old.length)))($('#source'), %q)", old)
	p.Insert(text)
}

var field = browser.Field
