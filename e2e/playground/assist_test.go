package playground_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestARuleIsWrittenFromSuggestions(t *testing.T) {
	p := newProject(t, fixtures).open("order.yaml")
	p.edit("exactly.\n", "exactly.\n  - ")
	pick := func(typed, label, key string) {
		t.Helper()
		p.Press(typed)
		p.See("#choices [aria-selected=true]", label)
		p.Press(key)
	}
	pick("ru", "rule", kb.Enter)
	pick("inp", "input", kb.Tab)
	pick(".", "email", kb.Enter)
	p.Press(".men")
	p.See("#meaning", "those whole words")
	p.look("suggestions")
	p.Press(kb.Enter + "output.")
	p.See("#choices", "quantity")
	p.Press(kb.ArrowDown + kb.ArrowUp + kb.Enter + ")" + kb.Enter)
	p.control(" ")
	p.See("#choices", "on_fail")
	pick("m", "message", kb.Enter)
	p.Press("Who?" + kb.Enter)
	pick("on", "on_fail", kb.Enter)
	p.Press("retry")
	p.See("#meaning", "goes back to the model")
	p.Press(kb.Enter) // the word is whole, so this is a new line
	p.Until("$('#source').value.endsWith(%q)", "  - rule: input.email.mentions(output.contact)\n    message: Who?\n    on_fail: retry\n    ")
	p.See("#problem-count", "No problems")

	p.Eval("$('#source').selectionStart = $('#source').selectionEnd = $('#source').value.indexOf('nclude:')")
	p.See("#meaning", "Files of shared system text")
}
