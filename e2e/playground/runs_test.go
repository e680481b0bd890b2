package playground_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const judged = `judge: always
input: {fields: {text: string}}
prompt: ${input.text}
output: {fields: {net: number, tax: number, total: number, 'note?': string}}
rules:
  - {name: adds-up, rule: output.net + output.tax == output.total, message: It does not add up., on_fail: stop}
  - {name: taxed, rule: output.tax > 0, message: There is no tax., on_fail: warn}
tests:
  - {name: sums, input: {text: a}, replies: [answer: {net: 1, tax: 1, total: 2}, judge: []]}
  - {name: live, input: {text: a}, expect: {that: output.total == 7}}
`

func TestAResultSaysWhatRanAndWhy(t *testing.T) {
	const flagged = "[...document.querySelectorAll('#result .row.flagged.%s dt')].map((e) => e.textContent).sort().join() === %q"
	project := newProject(t, fixtures)
	project.write("bill.yaml", judged)
	project.mock(`{"net":1,"tax":1,"total":2}`, `{"problems":[],"passes":true}`, `{"net":4,"tax":1,"total":5}`, "HTTP 400")
	p := project.open("bill.yaml")

	p.paste(`{"net": 1, "tax": 1, "total": 3}`)
	p.See(".reasons", "It does not add up.")
	p.Until(flagged, "bad", "net,tax,total")
	p.look("several-fields")
	p.paste(`{"net": 1, "tax": 0, "total": 1, "note": null}`)
	p.See(".outcome", "Passed with 1 warning")
	p.See("#result", "No judge ran")
	p.Until(flagged, "warn", "tax")

	p.Click("[name=source][value=test]")
	p.Click("#run")
	p.See(".outcome", "The test “sums”")
	p.Until("$('#stale').hidden")
	p.edit("== output.total", "> output.total")
	p.See("#stale", "the intent has changed")
	p.look("stale")
	p.control("z")
	p.Until("$('#stale').hidden")
	p.Do(chromedp.SendKeys(chromedp.CSS("#test"), "l"))
	p.See("#stale", "another test is chosen")
	p.Click("#run")
	p.See(".outcome h2:has(.dot.bad)", "The test fails")
	p.See("#result .failure", "output.total == 7 is not true")

	p.Click("[name=source][value=model]")
	p.Click("#run")
	p.See(".reasons", "could not be judged")
	p.See("#result .row", "total5")
	p.Picture("unjudged")
}

func TestTheFormLosesAndInventsNothing(t *testing.T) {
	project := newProject(t, fixtures)
	project.write("note.yaml", "input: {fields: {'due?': date, share: number, tags: {items: string}, 'photo?': file}}\nprompt: Sum up.\n")
	project.write("photo.png", "\x89PNG\r\n\x1a\n")
	p := project.open("note.yaml")
	p.Fill(field("share"), ".5")
	p.Click("[aria-label=tags] button")
	for _, typed := range []string{"02", "02302026"} {
		p.Eval("($(%[1]q).value = '', $(%[1]q).focus())", field("due"))
		p.Press(typed)
		p.paste("Fine.")
		p.See("label:has([aria-label=due]) .finding", "not a whole date")
		p.See("#result", "Nothing was run")
	}
	p.Eval("$(%q).value = '2026-02-28'", field("due"))
	p.Do(chromedp.SetUploadFiles(chromedp.CSS(field("photo")), []string{p.path("photo.png")}))
	p.See("#inputs", "image/png")

	p.goTo("order.yaml")
	p.Until("$('#reply').value === ''")
	p.goTo("note.yaml")
	p.reload()
	p.Until("$('#reply')?.value === 'Fine.'")
	p.Click("#run")
	p.Click("#keep")
	p.Fill("#ask-name", "a photo")
	p.Press(kb.Enter)
	p.See("#notice", "added and saved")
	p.Until("$('#stale').hidden")
	p.wantInFile("note.yaml", `input_file: "_note-a-photo.input.json"`)
	p.wantInFile("_note-a-photo.input.json", `{"due":"2026-02-28","share":0.5,"tags":[],"photo":"data:image/png;base64,`)
}

func TestDraftsShowAndStopKeepsWhatIsDone(t *testing.T) {
	var requests atomic.Int32
	project := newProject(t, fixtures)
	project.write("order.yaml", project.read("order.yaml")+"stream: true\n")
	project.useModel(httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		const piece = "data: {\"choices\":[{\"delta\":{\"content\":%s},\"finish_reason\":%s}]}\n\n"
		if requests.Add(1) == 1 {
			fmt.Fprintf(w, piece+"data: [DONE]\n\n", strconv.Quote(`{"contact":"Dana","sku":"B-2","quantity":1}`), `"stop"`)
			return
		}
		fmt.Fprintf(w, piece, strconv.Quote(`{"contact":"Dana","sku":"A-`), "null")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})))
	p := project.open("order.yaml")
	p.Fill(field("email"), "One A-1, please. Dana")
	p.Click("#run")
	p.See(".live .finding", "does not mention B-2")
	p.See(".live .draft", "skuA-")
	p.look("draft")
	p.Click("#stop")
	p.See(".outcome", "Stopped after 1 attempt")
	p.See(".row.flagged", "does not mention B-2")
	p.Picture("stopped")
}

func TestStepsAndTables(t *testing.T) {
	const clause = `{"clauses":[{"topic":"payment","quote":%q}]}`
	project := newProject(t, library)
	project.mock(fmt.Sprintf(clause, "Pay soon."), fmt.Sprintf(clause, "Invoices are due within 30 days."))
	p := project.open("read-contract.yaml")
	p.Click("#run")
	p.See(".outcome", "Passed after 1 repair")
	p.See(".timeline", "Step parts1 of 1 call passed")
	p.See(".timeline .timeline .row.flagged", "not in the text")
	p.See(".timeline .timeline summary", "Request and reply")
	p.See(".row[data-path='/clauses/0/at/page']", "2")
	p.look("steps")

	p.goTo("expense.yaml")
	p.Fill(field("receipt"), "Nowhere Diner, 5 January 2026, total EUR 12.00")
	p.paste(`{"vendor": "Nowhere Diner", "day": "2026-01-05", "total": 12, "currency": "EUR", "category": "meals"}`)
	p.See(".reasons", "This vendor is new")
	p.See(".row[data-path='/total_eur']", "12")
	p.Picture("tables")

	vendors := p.read("_vendors.csv")
	first := strings.Split(strings.Split(vendors, "\n")[1], ",")[1]
	p.goTo("_vendors.csv")
	p.See("#nothing-to-run", "expense")
	p.edit(first, "Nowhere Diner")
	p.Picture("table")
	p.goTo("expense.yaml")
	p.See("#stale", "the rows of a table have changed")
	p.Click("#run")
	p.See(".outcome", "Passed")
	if saved := p.read("_vendors.csv"); saved != vendors {
		t.Errorf("a run saved the table:\n%s", saved)
	}
}
