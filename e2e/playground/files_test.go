package playground_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestRenameDeleteDiscardAndRestore(t *testing.T) {
	p := newProject(t, fixtures).open("order.yaml")
	p.edit("contact: string", "contact: strng")
	p.Click("#discard")
	p.See("#file-state", "Live")
	p.control("z")
	p.See("#problems", "strng")
	p.control("s")
	p.See("#file-state", "Saved, but rejected")
	p.look("rejected")

	p.goTo("shipment.yaml")
	p.goTo("order.yaml")
	p.Eval("$('#source').focus()")
	p.control("z")
	p.See("#lines", "contact: string")
	p.Click("#discard")
	p.reload()
	p.Click("#restore")
	p.control("s")
	p.See("#file-state", "Live")
	p.wantInFile("order.yaml", "contact: string")

	p.Click("#rename")
	for name, reason := range map[string]string{"Q3: refunds": "has a colon", "Shipment": "only in capitals"} {
		p.Fill("#ask-name", name)
		p.Press(kb.Enter)
		p.See("#ask-error", reason)
	}
	p.Fill("#ask-name", "purchase")
	p.Press(kb.Enter)
	p.See("#files [aria-current]", "purchase")
	p.wantInFile("purchase.yaml", "sku-in-email")

	p.goTo("_desk.yaml")
	p.See("#nothing-to-run", "purchase")
	p.Click("#delete")
	p.See("#ask-text", "purchase")
	p.Click("#ask-confirm")
	p.See("#absent", "deleted")
	p.look("deleted")
	p.Click("#undelete")
	p.See("#file-state", "Saved")
	p.wantInFile("_desk.yaml", "sane-quantity")
}

func TestASharedFileAnswersForItsUsers(t *testing.T) {
	project := newProject(t, fixtures)
	project.write("order.yaml", project.read("order.yaml")+`tests:
  - {name: forty, input: {email: A-1}, replies: [answer: {contact: Sam, sku: A-1, quantity: 40}]}
`)
	p := project.open("_desk.yaml")
	p.edit("output.quantity", "output.amount")
	p.See("#problems", "With order: ")
	p.edit("output.amount < 10000", "output.quantity < 10")
	p.See("#problems", "sent back by sane-quantity")
	p.Click("#problems button")
	p.See("#path", "order.yaml")
	p.See("#problem-count", "1 error")
	p.See("#checked-with", "_desk.yaml")
	p.Picture("checked-with")

	p.goTo("_desk.yaml")
	p.control("s")
	p.See("#file-state", "Saved, but order cannot load it")
	p.See("#rejected", "still serves")
}

func TestChangesMadeElsewhere(t *testing.T) {
	const atTheSKU = "$('#source').value.slice($('#source').selectionStart).startsWith('sku: string')"
	p := newProject(t, fixtures).open("order.yaml")
	p.See("#file-state", "Live")
	p.Eval("(($('#source').focus(), $('#source').selectionEnd = $('#source').selectionStart = $('#source').value.indexOf('sku: string')))")
	p.write("order.yaml", "# Above.\n"+p.read("order.yaml")+"    on_fail: stop\n  - rule: output.quantity < 99\n    message: No.\n    on_fail: stop\n")
	p.See("#notice", "changed elsewhere")
	p.Until(atTheSKU)

	p.edit("message: No.\n    on_fail: stop", "message: No.")
	p.write("order.yaml", p.read("order.yaml")+"# Below.\n")
	p.Click("#compare")
	p.See("#theirs mark", "on_fail: stop")
	p.Click("#versions-cancel")

	p.must(os.Remove(p.path("order.yaml")))
	p.See("#deleted", "was deleted")
	p.control("s")
	p.See("#file-error", "Nothing was saved")
	p.Click("#discard")
	p.See("#absent", "deleted")
	p.control("s")
	p.Eval("location.hash = '100%%'")
	p.See("#absent", "100%")
	p.reload()
	p.See("#absent", "100%")
	p.See("#files", "shipment")
	if _, err := os.Stat(p.path("order.yaml")); err == nil {
		t.Error("the deleted file is back")
	}
}

func TestAServerThatHangsAndStops(t *testing.T) {
	const complaints = "document.body.innerText.split('is not answering').length - 1"
	p := newProject(t, fixtures).open("order.yaml")
	p.See("#file-state", "Live")
	p.edit("This comment", "My comment")
	p.must(p.server.Process.Signal(syscall.SIGSTOP))
	p.control("s")
	p.See("#file-state", "Saving…")
	p.must(p.server.Process.Signal(syscall.SIGCONT))
	p.See("#file-state", "Live")

	p.must(p.server.Process.Kill())
	_ = p.server.Wait() // it was killed
	p.edit("prompt:", "promt:")
	p.control("s")
	p.control(kb.Enter)
	p.See("#result", "did not finish")
	p.See("#file-state", "Unsaved changes")
	p.Until("%s === 1", complaints)
	p.dev(p.Eval("location.host"))
	p.Until("%s === 0", complaints)
	p.See("#problems", "promt")
}

func TestUndoGoesByWordsAndShowsThePlace(t *testing.T) {
	project := newProject(t, fixtures)
	project.write("order.yaml", project.read("order.yaml")+strings.Repeat("#\n", 100))
	p := project.open("order.yaml")
	p.edit("every save.", "")
	p.Press("two words")
	p.Eval("$('#editor').scrollTo(0, 9999)")
	p.control("z")
	p.Until(`$('#source').value.includes('outlive two\n') && $('#editor').scrollTop < 21`)
	p.control("z")
	p.Until(`$('#source').value.includes('outlive \n')`)
	p.Press("z", chromedp.ModifierCtrl, chromedp.ModifierShift)
	p.Until(`$('#source').value.includes('outlive two\n')`)
	p.reload()
	p.See("#lines", "outlive two")
	p.See("#file-state", "Unsaved changes")
}
