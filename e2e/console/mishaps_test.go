package console_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestAPromotionIsOfTheEditThatWasShown(t *testing.T) {
	project := newShop(t).start("serve")
	project.change("Extract the order", "Copy the order")
	p := project.open("/console#revisions?intent=order")
	p.press("Promote the edit")
	p.See("dialog ins", "Copy the order")
	p.change("Copy the order", "Guess the order")
	p.Click("dialog .primary")
	p.See(".note.bad", "Nothing was promoted")
	p.See(".standing", "An edit is on trial")
}

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	project := newProject(t, func(string) string { return `{"amounts": [1.250]}` })
	project.must(project.command("init").Run())
	project.write("intents/sums.yaml", `prompt: Copy the amounts.
output: {fields: {amounts: {items: number}}}
rules: [{rule: size(output.amounts) > 1, message: One is too few., on_fail: review}]
`)
	held := project.start("serve").call("sums", "1.250 €")
	p := project.open("/console")
	p.See(".answer", "1.250 (a fraction, not 1250)")
	p.Press("c")
	add := func(text string) {
		p.press("Add an item")
		p.Insert(text)
	}
	for _, text := range []string{"1.250,50", "1,250.50", "-1 250,5", "12,5", "0.125", "1.2500", "1.250.000"} {
		add(text)
	}
	add("2.500")
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".finding", "Write 2500 for the whole number, or 2.5000 for the fraction.")

	p.Do(chromedp.Reload()) // which must not settle it either
	p.See(".unsaved", "not saved yet")
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".finding", "Write 2500")
	p.Eval("document.activeElement.select()")
	p.Insert("2500")
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".news", "corrected")
	p.wantReview(held, "corrected|map[amounts:[1.25 1250.5 1250.5 -1250.5 12.5 0.125 1.25 1.25e+06 2500]]||")
}

func TestANoteTypedOutsideItsFieldDecidesNothing(t *testing.T) {
	project := newShop(t).start("serve")
	first, second := project.order("200 x A-7"), project.order("300 x A-8")
	p := project.open("/console")
	p.See(".position", "1 of 2")
	p.Press("Ask Rita")
	p.Press(kb.Enter + "j")
	p.read(".position", "2 of 2")
	p.Press("far too many" + kb.Enter + "r" + kb.Escape)
	time.Sleep(time.Second) // a key's pause, and more
	p.Press("k")
	p.read(".position", "1 of 2")
	p.Press("r")
	p.read(".position", "1 of 1")
	p.wantReview(first, "rejected|<nil>||Ask Rita")
	p.Press("a")
	p.See(".empty", "Nothing waits for you")
	p.wantReview(second, "approved|map[quantity:300 sku:A-8]||far too many")
}

func TestACorrectionOutlastsItsSession(t *testing.T) {
	project := newShop(t)
	project.write("intentd.yaml", `tokens:
  - {name: shop, token_env: SHOP, may: [call, review]}
  - {name: order-desk, token_env: DESK, may: [review]}
`)
	project.env, project.token = append(project.env, "SHOP=secret-of-shop", "DESK=secret-of-desk"), "secret-of-shop"
	held := project.start("serve").order("200 x A-7")
	p := project.open("/console")
	p.Fill("#token", "secret-of-shop")
	p.Press(kb.Enter)
	p.Do(chromedp.EmulateViewport(375, 600))
	p.See(".reasons", "More than 100")
	p.Until("$('.reasons').getBoundingClientRect().bottom <= $('.decide').getBoundingClientRect().top")

	p.Press("c")
	p.Fill(field("quantity"), "20")
	p.Fill("#note", "A typo")
	p.Press(kb.Escape) // leaves the note, and no more
	p.Eval("fetch('console/session', {method: 'DELETE'}).then(() => { window.hasEnded = true })")
	p.Until("window.hasEnded")
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".signin", "Your session has ended")

	p.Eval("void (window.other = open(location.href))")
	p.Until("Boolean(other.document.querySelector('#token'))")
	p.Eval("((token) => (token.value = 'secret-of-desk', token.form.requestSubmit()))(other.document.querySelector('#token'))")
	p.Until("$('.who')?.textContent === 'order-desk'")
	p.Eval("other.close()")
	p.See(".unsaved", "not saved yet")
	p.press("Save the correction")
	p.See(".news", "corrected")
	p.wantReview(held, "corrected|map[quantity:20 sku:A-7]|order-desk|A typo")
}
