package console_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	longEmail = "Hello,\n\nFurther to our call, please send 5000 x A-2210 to the Leeds depot.\nWe need them by 15 November 2027 at the latest.\n\nThanks,\nDana"
	pdf       = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n" +
		"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 120]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n" +
		"4 0 obj<</Length 38>>stream\nBT /F 24 Tf 20 50 Td (300 x A-8) Tj ET\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"
	markup = `<img src=x onerror=alert(1)><b>bold</b>`
)

func picture(t *testing.T) string {
	scan := image.NewGray(image.Rect(0, 0, 300, 120))
	for i := range scan.Pix {
		scan.Set(i%300, i/300, color.Gray{uint8(120 + i%300/3)})
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, scan); err != nil {
		t.Fatal(err)
	}
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())
}

func TestReviewByKeyboardAlone(t *testing.T) {
	p := newShop(t).start("serve").open("/console")
	p.See(".empty", "Nothing waits for you")
	p.inspect("review-empty")

	corrected := p.order(longEmail)
	p.See(".position", "1 of 1") // with no reload
	approved := p.call("order", map[string]string{"email": "200 x A-7 " + markup, "scan": picture(t)})
	rejected := p.call("order", map[string]string{"email": "300 x A-8", "scan": "data:application/pdf;base64," + base64.StdEncoding.EncodeToString([]byte(pdf))})
	taken, text := p.order("400 x A-9"), p.call("greet", "data:image/png;base64,A")
	p.goTo("Review")
	p.See(".position", "1 of 5")
	p.See(".row.flagged", "More than 100")
	p.Until("[...document.querySelectorAll('mark')].map((e) => e.textContent).join() === '5000,A-2210,15 November 2027'")
	p.See("mark.chosen", "5000")
	p.inspect("review")

	p.Press("c")
	p.Until("document.activeElement.ariaLabel === 'quantity'")
	p.Fill(field("quantity"), "9500")
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See("label .finding", "We have only 9000")
	p.inspect("review-correct")
	p.Fill(field("quantity"), "500")
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".news", "corrected. It stands although it fails within-limit")
	p.wantReview(corrected, "corrected|map[deliver_by:2027-11-15 quantity:500 sku:A-2210]||")

	p.See(".given", markup)
	p.Until("$('img.file').naturalWidth === 300 && !$('.given b')")
	p.inspect("review-picture")
	p.Press("j")
	p.See(".given a", "Open the PDF")
	p.inspect("review-pdf")
	p.Press("k")
	p.read(".position", "1 of 4")
	p.Press("na car" + kb.Enter + "aa") // the letters of a note decide nothing, and nor does a key that bounces
	p.read(".given", "300 x A-8")
	p.wantReview(approved, "approved|map[quantity:200 sku:A-7]||a car")
	p.Press("r")
	p.read(".given", "400 x A-9")
	p.wantReview(rejected, "rejected|<nil>||")

	p.ask("/v1/reviews/"+taken, `{"decision": "reject"}`)
	p.Press("a")
	p.read(".news", "Your decision was not taken. That answer was already rejected, ")
	p.See(".passage", "data:image/png;base64,A") // which is no picture
	p.See(".text-answer", "Hello, and welcome.")
	p.Press("c")
	p.Fill(".verdict-pane textarea", "Hi")
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".empty", "Nothing waits for you")
	p.wantReview(text, "corrected|Hi||")
}

func TestActivityDownToOneCall(t *testing.T) {
	project := newShop(t)
	project.write("intentd.yaml", prices+"store: {keep_content: all}\n")
	p := project.start("serve").open("/console#activity")
	p.See(".empty", "No calls in this period")
	p.inspect("activity-empty")

	p.order("A smudged note: 40 x A-1192 " + markup)
	for range 21 {
		p.order("2 x A-7")
	}
	p.change("<= 100", "<= 150")
	p.order(longEmail)
	p.order("9999 x A-7")
	p.goTo("Activity")
	p.See(".tiles", "Calls24")
	p.See(".tiles", "Cost$0.005")
	p.Until("document.querySelectorAll('.column.changed').length === 3")
	p.Until("document.querySelectorAll('[aria-label=Calls] tbody tr').length === 20")
	p.inspect("activity")

	p.Eval("$('.plot').focus()")
	p.Press(kb.ArrowLeft + kb.ArrowLeft)
	p.See(".readout", "passed 0, held 0, failed 0")
	p.press("Older")
	p.Until("document.querySelectorAll('[aria-label=Calls] tbody tr').length === 4")
	p.choose("#filter-outcome", "failed")
	p.Until("$('[aria-label=Calls] tbody').textContent.includes('a check stopped it') && $('[aria-label=Calls] tbody').rows.length === 1")
	p.press("sku-in-email")
	p.See("h2", "Calls in which sku-in-email fired")
	p.Until("$('[aria-label=Calls] tbody').rows.length === 1")
	p.Click("[aria-label=Calls] tbody a")
	p.See(".timeline", "The email does not mention A-0000")
	p.See(".timeline", "Attempt 2")
	p.See(".source", markup)
	p.inspect("call")
}

func TestATrialIsRolledBackAndPromoted(t *testing.T) {
	p := newShop(t).start("serve").open("/console#revisions?intent=order")
	p.See(".standing", "no calls yet")
	p.inspect("revisions-empty")

	first := p.ask("/v1/intents/order", "")["revision"]
	p.order("2 x A-7")
	p.change("Extract the order", "Copy the order "+markup)
	second := p.ask("/v1/intents/order", "")["revision"]
	p.order("200 x A-7")
	p.goTo("Revisions")
	p.See(".standing", "With the edit: 0% of 1 call passed. Without it: 100% of 1 call passed.")
	p.See(".standing", "too few to compare with")
	p.press("What changed")
	p.See("del", "Extract the order")
	p.See("ins", "Copy the order "+markup)
	p.inspect("revisions")

	wantServing := func(revision any) {
		t.Helper()
		if got := p.ask("/v1/intents/order", "")["revision"]; got != revision {
			t.Errorf("%v serves, want %v", got, revision)
		}
	}
	p.press("Roll it back")
	p.See("dialog ins", "Extract the order")
	p.inspect("rollback")
	p.Press(kb.Enter) // on Cancel
	p.Until("!$('dialog')")
	wantServing(second)
	p.press("Roll it back")
	p.See("dialog", "Roll back")
	p.Press(kb.Tab + kb.Enter)
	p.See(".standing", "The last edit was rolled back")
	wantServing(first)
	p.press("Promote the edit after all")
	p.Click("dialog .primary")
	p.See(".standing", "gets all calls")
	wantServing(second)

	p.change("output.sku)", "output.skew)")
	p.goTo("Revisions")
	p.See(".standing", "The last edit was rejected")
	p.See(".standing", "skew")
}

func TestATokenSeesOnlyWhatItMayDo(t *testing.T) {
	project := newShop(t)
	project.write("intentd.yaml", `tokens:
  - {name: shop, token_env: SHOP}
  - {name: order-desk, token_env: DESK, intents: [order], may: [review]}
`)
	project.env, project.token = append(project.env, "SHOP=secret-of-shop", "DESK=secret-of-desk"), "secret-of-shop"
	held := project.start("serve").order("200 x A-7")
	project.call("greet", "Sam")
	p := project.open("/console")
	signIn := func(token string) {
		p.Fill("#token", token)
		p.Press(kb.Enter)
	}
	signIn("order-desk")
	p.See("[role=alert]", "knows no such token")
	p.inspect("signin")
	signIn("secret-of-shop")
	p.See("[role=alert]", "may only call")
	signIn("secret-of-desk")
	p.See(".position", "1 of 1")
	p.Until("$('#nav nav').textContent === 'Review1 waiting' && $('.who').textContent === 'order-desk' && document.cookie === ''")
	p.inspect("signed-in")
	p.Press("a")
	p.See(".news", "approved")
	p.wantReview(held, "approved|map[quantity:200 sku:A-7]|order-desk|")

	p.Eval("location.hash = 'activity'")
	p.See(".empty", "Your token needs operate")
	p.press("Sign out")
	p.See("h1", "Sign in")
}
