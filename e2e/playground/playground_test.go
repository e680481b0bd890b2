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
	p.See("#problem-count", "No problems")

	p.edit("mentions(output.sku)", "mentions(output.skew)")
	p.See("#problems", "skew")
	p.See("#problems .help", "sku")
	p.Until("$('#lines span.error')?.textContent === 'skew'")
	p.Picture("error")
	p.Click("#problems button")
	p.Until("document.activeElement.value?.slice(document.activeElement.selectionStart).startsWith('skew')")
	p.edit("skew", "sku")
	p.edit("Copy the SKU exactly.", "Copy the SKU as written.")
	p.See("#problem-count", "No problems")

	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See("#inputs .finding", "email")
	p.Picture("missing-input")
	p.Fill(field("email"), "40 x A-1192 by Friday, please. Dana")
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".outcome", "Passed after 1 repair")
	p.See(".outcome", "200 tokens in, 40 out · $0.0004")
	p.Until("$('.row.flagged dt').textContent === 'sku'")
	p.See(".row.flagged", "does not mention A-1129. Copy the SKU as written.") // the unsaved text was run
	p.Picture("repair")

	p.Click(".timeline li:nth-child(2) summary")
	p.See(".timeline pre", "Answer 1 was not accepted")
	p.Click(".timeline details details summary")
	p.See(".timeline pre", `"model":"mock"`)
	p.look("request")

	p.Click("#keep")
	p.Fill("#ask-name", "swapped digits are repaired")
	p.look("keep")
	p.Press(kb.Enter)
	p.See("#test-count", "1 passing")
	p.See("#notice", "Save to keep it")
	if saved := p.read("order.yaml"); strings.Contains(saved, "as written") {
		t.Errorf("Keep saved another edit:\n%s", saved)
	}
	p.control("s")
	p.See("#file-state", "Live")
	p.wantInFile("order.yaml", "# This comment must outlive every save.", "Copy the SKU as written.", "failed: [sku-in-email]")
	if output, err := p.command(t.Context(), "test").CombinedOutput(); err != nil || !strings.Contains(string(output), "1 passed") {
		t.Errorf("intentd test: %v\n%s", err, output)
	}

	p.edit("attempts: 2", "attempts: 1")
	p.Click("[name=view][value=tests]")
	p.See("#test-count", "1 failing")
	p.See(".versus", "Expected1Actual2")
	p.Press("s", chromedp.ModifierCtrl)
	p.See("#files", "rejected")
	p.look("failing-test")

	p.edit("attempts: 1", "attempts: 2")
	p.edit("include:", "model: anthropic/large\ninclude:")
	p.See("#problems", "ANTHROPIC_API_KEY")
}

func TestMarkupShowsAsText(t *testing.T) {
	const markup = `<script>document.title='ran'</script><img src=x onerror=alert(1)>`
	project := newProject(t, fixtures)
	project.mock(markup, `{"contact":"`+markup+`","sku":"`+markup+`","quantity":1}`)
	p := project.open("order.yaml")
	p.edit("This comment", markup)
	p.Fill(field("email"), "One A-1, please.")
	p.Click("#run")
	p.See(".text-answer", markup)
	p.See(".value", markup)
	p.See(".finding", markup)
	p.See("#lines", markup)
	p.Click(".timeline summary")
	p.See(".timeline pre", markup)
	if made := p.Eval("document.querySelectorAll('main script, main img').length"); made != "0" {
		t.Errorf("%s elements were made from text", made)
	}
	p.Picture("markup")
}

func TestWithNoModel(t *testing.T) {
	p := newProject(t, fixtures).open("order.yaml")
	p.See("#no-model", "INTENTD_MODEL")
	p.Picture("no-model")
	p.Click("[name=source][value=reply]")
	p.Fill(field("email"), "A-1 please. Sam")
	p.Fill("#reply", `{"sku": "A-1", "quantity": -9007199254740993}`)
	p.Click("#run")
	p.See(".outcome", "Failed")
	p.See(".row.flagged .value", "-9007199254740993")
	p.See(".row.flagged", "contact(missing)")
	p.Picture("pasted")
}

func TestFormSendsWhatWasTyped(t *testing.T) {
	project := newProject(t, fixtures)
	project.mock("A parcel for Oslo.")
	project.write("label.pdf", "%PDF-1.4")
	p := project.open("shipment.yaml")
	p.Fill(field("id"), "9007199254740993")
	p.Do(chromedp.SendKeys(chromedp.CSS(field("speed")), "e"), chromedp.SendKeys(chromedp.CSS(field("insured")), "f"),
		chromedp.SetValue(chromedp.CSS(field("due")), "2026-11-15"),
		chromedp.SetUploadFiles(chromedp.CSS(field("label")), []string{p.path("label.pdf")}))
	p.See("#inputs", "application/pdf")
	p.Fill(field("city"), "Oslo")
	p.Click("[aria-label=tags] button")
	p.Insert("007")
	p.Fill(field("limit"), "1.5 kg")
	p.Click("#run")
	p.See("label:has([aria-label=limit]) .finding", "number")
	p.Until("$('#inputs .finding').getBoundingClientRect().bottom <= innerHeight")
	p.look("form")

	p.Click("#inputs .heading button")
	p.Until("$(%q).value.includes('9007199254740993')", field("Input"))
	p.Click("#inputs .heading button")
	p.Fill(field("limit"), "1.50")
	p.Click("#run")
	p.See(".text-answer", "A parcel for Oslo.")
	p.Click(".timeline summary")
	p.See(".timeline pre", `{"id":9007199254740993,"speed":"express","due":"2026-11-15","insured":false,"to":{"city":"Oslo"},"tags":["007"]`)
	p.See(".timeline pre", "(attached: label, application/pdf)")
}

func TestNoEditIsLost(t *testing.T) {
	const closingWarns = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
	p := newProject(t, fixtures).open("order.yaml")
	p.See("#problem-count", "No problems")

	p.write("order.yaml", p.read("order.yaml")+"# followed\n")
	p.See("#lines", "# followed")
	p.Until("!(%s)", closingWarns)

	p.edit("# followed", "# mine")
	p.Click("a[href='#_desk.yaml']")
	p.edit("output.quantity", "output.amount")
	p.See("#problems", "amount")
	p.Picture("shared")
	p.Click("a[href='#order.yaml']")
	p.See("#lines", "# mine")
	p.Until(closingWarns)

	p.write("order.yaml", strings.Replace(p.read("order.yaml"), "# followed", "# theirs", 1))
	p.Press("s", chromedp.ModifierCtrl)
	p.See("#mine mark", "# mine")
	p.See("#theirs mark", "# theirs")
	p.look("conflict")
	p.wantInFile("order.yaml", "# theirs")
	p.Click("#keep-mine")
	p.See("#notice", "order.yaml.copy")
	p.wantInFile("order.yaml", "# mine")
	p.wantInFile("order.yaml.copy", "# theirs")

	p.edit("# mine", "# mine again")
	p.write("order.yaml", strings.Replace(p.read("order.yaml"), "# mine", "# theirs again", 1))
	p.Click("#compare")
	p.Click("#keep-theirs")
	p.See("#lines", "# theirs again")
	p.wantInFile("order-2.yaml.copy", "# mine again")

	p.goTo("order.yaml.copy")
	p.See("#nothing-to-run", "is not served")
	p.Click("#delete")
	p.Click("#ask-confirm")
	p.Until("!$('#files').textContent.includes('order.yaml.copy') && $('#files ul').children.length === 2")
}

func TestKeyboardFromAnEmptyFolder(t *testing.T) {
	p := newProject(t, t.TempDir()).open("")
	p.See("#welcome", "No intents yet")
	p.look("empty")
	p.Eval("$('#nav nav a:last-of-type').focus()")
	p.Press(kb.Tab + kb.Enter)
	p.Insert("billing/refund")
	p.Press(kb.Enter)
	p.See("#files", "billing/refund")
	p.See("#problem-count", "No problems")
	p.Until("document.activeElement.id === 'source'")

	p.Press(kb.Tab)
	p.Until("document.activeElement.name === 'view'") // nothing was typed, so Tab passes by
	p.Press(kb.Tab, chromedp.ModifierShift)
	p.Insert("limits:")
	p.Press(kb.Enter)
	p.Insert("attempts: 2")
	p.Press(kb.Enter)
	p.Press(kb.Tab, chromedp.ModifierShift)
	p.Until(`$('#source').value.startsWith('limits:\n  attempts: 2\ndescription:')`)
	p.Press(kb.Escape + kb.Tab)
	p.Until("document.activeElement.name === 'view'")
	p.Press("s", chromedp.ModifierCtrl)
	p.See("#file-state", "Live")
	p.wantInFile("billing/refund.yaml", "limits:\n  attempts: 2\n")
}

func TestAScriptedRunAtEachWidth(t *testing.T) {
	p := newProject(t, library).open("purchase-request.yaml")
	p.See("#test", "swapped digits are repaired")
	p.Click("#run")
	p.See(".outcome", "scripted")
	p.See(".row.flagged", "A-1129")
	p.Eval("$('.editor').scrollTo(0, $('#lines .line:nth-child(13)').offsetTop - 4)")
	p.Picture("scripted")

	for name, width := range map[string]int64{"laptop": 1280, "tablet": 900, "phone": 390} {
		p.Do(chromedp.EmulateViewport(width, 800))
		p.Until("innerWidth === %d && document.documentElement.scrollWidth <= innerWidth", width)
		p.Until("$('#source').scrollHeight === $('#lines').offsetHeight") // both wrap alike
		p.Picture(name)
	}
	p.Do(chromedp.EmulateViewport(390, 800))
	p.edit("output.quantity", "output")
	p.Press(".")
	p.See("#choices", "deliver_by")
	p.Until("$('#choices').getBoundingClientRect().right <= innerWidth")
	p.look("phone-suggestions")
	p.Eval("$('#result').scrollIntoView()")
	p.Until("$('#choices').getBoundingClientRect().bottom < 0") // it went with its word
	p.Picture("phone-result")
}

func TestEveryTestOfTheLibraryCanBeWatched(t *testing.T) {
	p := newProject(t, library).open("")
	files, err := filepath.Glob(p.path("[a-z]*.yaml"))
	p.must(err)
	for _, file := range files {
		file = filepath.Base(file)
		p.Eval("location.hash = %q", file)
		p.See("#path", file)
		p.See("#file-state", "Live")
		p.Until(`[...$('#lines').children].map((line) => line.textContent).join('\n') === $('#source').value`)
		tests, err := strconv.Atoi(p.Eval("$('#test').length"))
		p.must(err)
		for i := range tests {
			p.Eval("$('.tests li:nth-child(%d) button').click()", i+1)
			p.Until("$('#stop').hidden")
			p.See("#result .outcome", "as the test expects")
		}
		p.Picture(file)
	}

	p.goTo("route-message.yaml") // it has a ? within braces
	p.paste("No idea.")
	p.Click("#keep")
	p.Fill("#ask-name", "prose is refused")
	p.Press(kb.Enter)
	p.See("#notice", "added and saved")
	p.wantInFile("route-message.yaml", "prose is refused")
}
