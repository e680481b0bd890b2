package playground_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	fixtures = "testdata/intents"
	library  = "../../intents"
)

func TestEditRunRepairAndKeep(t *testing.T) {
	project := newProject(t, fixtures)
	project.mock(`{"contact":"Dana","sku":"A-1129","quantity":40}`, `{"contact":"Dana","sku":"A-1192","quantity":40}`)
	project.must(os.WriteFile(filepath.Join(project.dir, "intentd.yaml"), []byte("prices: {openai/mock: {input: 1, output: 5}}\n"), 0o644))
	p := project.open("order.yaml")
	p.see("#problem-count", "No problems")

	p.edit("mentions(output.sku)", "mentions(output.skew)")
	p.see("#problems", "skew")
	p.see("#problems .help", "sku")
	p.until("$('#lines span.error')?.textContent === 'skew'")
	p.picture("error")
	p.click("#problems button")
	p.until("document.activeElement.value?.slice(document.activeElement.selectionStart).startsWith('skew')")
	p.edit("skew", "sku")
	p.edit("Copy the SKU exactly.", "Copy the SKU as written.")
	p.see("#problem-count", "No problems")

	p.press(kb.Enter, chromedp.ModifierCtrl)
	p.see("#inputs .finding", "email")
	p.picture("missing-input")
	p.fill(field("email"), "40 x A-1192 by Friday, please. Dana")
	p.press(kb.Enter, chromedp.ModifierCtrl)
	p.see(".outcome", "Passed after 1 repair")
	p.see(".outcome", "200 tokens in, 40 out · $0.0004")
	p.until("$('.row.flagged dt').textContent === 'sku'")
	p.see(".row.flagged", "does not mention A-1129. Copy the SKU as written.") // the unsaved text was run
	p.picture("repair")

	p.click(".timeline li:nth-child(2) summary")
	p.see(".timeline pre", "Answer 1 was not accepted")
	p.click(".timeline details details summary")
	p.see(".timeline pre", `"model":"mock"`)
	p.picture("request")

	p.click("#keep")
	p.fill("#ask-name", "swapped digits are repaired")
	p.picture("keep")
	p.press(kb.Enter)
	p.see("#test-count", "1 passing")
	p.see("#file-state", "Live")
	p.wantInFile("order.yaml", "# This comment must outlive every save.", "Copy the SKU as written.", "failed: [sku-in-email]")
	if output, err := p.command(t.Context(), "test").CombinedOutput(); err != nil || !strings.Contains(string(output), "1 passed") {
		t.Errorf("intentd test: %v\n%s", err, output)
	}

	p.edit("attempts: 2", "attempts: 1")
	p.click("[name=view][value=tests]")
	p.see("#test-count", "1 failing")
	p.see(".versus", "Expected1Actual2")
	p.press("s", chromedp.ModifierCtrl)
	p.see("#files", "rejected")
	p.picture("failing-test")
}

func TestMarkupShowsAsText(t *testing.T) {
	const markup = `<script>document.title='ran'</script><img src=x onerror=alert(1)>`
	project := newProject(t, fixtures)
	project.mock(markup, `{"contact":"`+markup+`","sku":"`+markup+`","quantity":1}`)
	p := project.open("order.yaml")
	p.edit("This comment", markup)
	p.fill(field("email"), "One A-1, please.")
	p.click("#run")
	p.see(".text-answer", markup)
	p.see(".value", markup)
	p.see(".finding", markup)
	p.see("#lines", markup)
	p.click(".timeline summary")
	p.see(".timeline pre", markup)
	if made := p.eval("document.querySelectorAll('main script, main img').length"); made != "0" {
		t.Errorf("%s elements were made from text", made)
	}
	p.picture("markup")
}

func TestWithNoModel(t *testing.T) {
	p := newProject(t, fixtures).open("order.yaml")
	p.see("#no-model", "INTENTD_MODEL")
	p.picture("no-model")
	p.click("[name=source][value=reply]")
	p.fill(field("email"), "A-1 please. Sam")
	p.fill("#reply", `{"sku": "A-1", "quantity": -9007199254740993}`)
	p.click("#run")
	p.see(".outcome", "Failed")
	p.see(".row.flagged .value", "-9007199254740993")
	p.see(".row.flagged", "contact(missing)")
	p.picture("pasted")
}

func TestFormSendsWhatWasTyped(t *testing.T) {
	project := newProject(t, fixtures)
	project.mock("A parcel for Oslo.")
	project.write("label.pdf", "%PDF-1.4")
	p := project.open("shipment.yaml")
	p.fill(field("id"), "9007199254740993")
	p.do(chromedp.SendKeys(chromedp.CSS(field("speed")), "e"), chromedp.SendKeys(chromedp.CSS(field("insured")), "f"),
		chromedp.SetValue(chromedp.CSS(field("due")), "2026-11-15"),
		chromedp.SetUploadFiles(chromedp.CSS(field("label")), []string{p.path("label.pdf")}))
	p.see("#inputs", "application/pdf")
	p.fill(field("city"), "Oslo")
	p.click("[aria-label=tags] button")
	p.insert("007")
	p.fill(field("limit"), "1,5")
	p.click("#run")
	p.see("label:has([aria-label=limit]) .finding", "number")
	p.until("$('#inputs .finding').getBoundingClientRect().bottom <= innerHeight")
	p.picture("form")

	p.click("#inputs .heading button")
	p.until("$(%q).value.includes('9007199254740993')", field("Input"))
	p.click("#inputs .heading button")
	p.fill(field("limit"), "1.50")
	p.click("#run")
	p.see(".text-answer", "A parcel for Oslo.")
	p.click(".timeline summary")
	p.see(".timeline pre", `{"id":9007199254740993,"speed":"express","due":"2026-11-15","insured":false,"to":{"city":"Oslo"},"tags":["007"]`)
	p.see(".timeline pre", "(attached: label, application/pdf)")
}

func TestNoEditIsLost(t *testing.T) {
	const closingWarns = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
	p := newProject(t, fixtures).open("order.yaml")
	p.see("#problem-count", "No problems")

	p.write("order.yaml", p.read("order.yaml")+"# followed\n")
	p.see("#lines", "# followed")
	p.until("!(%s)", closingWarns)

	p.edit("# followed", "# mine")
	p.click("a[href='#_desk.yaml']")
	p.edit("output.quantity", "output.amount")
	p.see("#problems", "amount")
	p.picture("shared")
	p.click("a[href='#order.yaml']")
	p.see("#lines", "# mine")
	p.until(closingWarns)

	p.write("order.yaml", strings.Replace(p.read("order.yaml"), "# followed", "# theirs", 1))
	p.press("s", chromedp.ModifierCtrl)
	p.see("#mine mark", "# mine")
	p.see("#theirs mark", "# theirs")
	p.picture("conflict")
	p.wantInFile("order.yaml", "# theirs")
	p.click("#keep-mine")
	p.see("#notice", "order-copy.yaml")
	p.wantInFile("order.yaml", "# mine")
	p.wantInFile("order-copy.yaml", "# theirs")

	p.edit("# mine", "# mine again")
	p.write("order.yaml", strings.Replace(p.read("order.yaml"), "# mine", "# theirs again", 1))
	p.click("#compare")
	p.click("#keep-theirs")
	p.see("#lines", "# theirs again")
	p.wantInFile("order-copy-2.yaml", "# mine again")
}

func TestKeyboardFromAnEmptyFolder(t *testing.T) {
	p := newProject(t, t.TempDir()).open("")
	p.see("#welcome", "No intents yet")
	p.picture("empty")
	p.press(kb.Tab + kb.Enter)
	p.insert("billing/refund")
	p.press(kb.Enter)
	p.see("#files", "billing/refund")
	p.see("#problem-count", "No problems")
	p.until("document.activeElement.id === 'source'")

	p.press(kb.Tab)
	p.until("document.activeElement.name === 'view'") // nothing was typed, so Tab passes by
	p.press(kb.Tab, chromedp.ModifierShift)
	p.insert("limits:")
	p.press(kb.Enter)
	p.insert("attempts: 2")
	p.press(kb.Enter)
	p.press(kb.Tab, chromedp.ModifierShift)
	p.until(`$('#source').value.startsWith('limits:\n  attempts: 2\ndescription:')`)
	p.press(kb.Escape + kb.Tab)
	p.until("document.activeElement.name === 'view'")
	p.press("s", chromedp.ModifierCtrl)
	p.see("#file-state", "Live")
	p.wantInFile("billing/refund.yaml", "limits:\n  attempts: 2\n")
}

func TestAScriptedRunAtEachWidth(t *testing.T) {
	p := newProject(t, library).open("purchase-request.yaml")
	p.see("#test", "swapped digits are repaired")
	p.click("#run")
	p.see(".outcome", "scripted")
	p.see(".row.flagged", "A-1129")
	p.eval("$('.editor').scrollTo(0, $('#lines .line:nth-child(13)').offsetTop - 4)")
	p.picture("scripted")

	for name, width := range map[string]int64{"laptop": 1280, "tablet": 900, "phone": 390} {
		p.do(chromedp.EmulateViewport(width, 800))
		p.until("innerWidth === %d && document.documentElement.scrollWidth <= innerWidth", width)
		p.until("$('#source').scrollHeight === $('#lines').offsetHeight") // both wrap alike
		p.picture(name)
	}
}

func TestEveryTestOfTheLibraryCanBeWatched(t *testing.T) {
	p := newProject(t, library).open("")
	files, err := filepath.Glob(p.path("[a-z]*.yaml"))
	p.must(err)
	for _, file := range files {
		file = filepath.Base(file)
		p.eval("location.hash = %q", file)
		p.see("#path", file)
		p.see("#file-state", "Live")
		p.until(`[...$('#lines').children].map((line) => line.textContent).join('\n') === $('#source').value`)
		tests, err := strconv.Atoi(p.eval("$('#test').length"))
		p.must(err)
		for i := range tests {
			p.eval("$('.tests li:nth-child(%d) button').click()", i+1)
			p.until("$('#stop').hidden")
			p.see("#result .outcome", "As the test expects")
		}
		p.picture(file)
	}
}
