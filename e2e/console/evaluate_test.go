package console_test

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestEvaluateComparesUnsavedText(t *testing.T) {
	p := newShop(t).start("dev").open("/console#evaluate?intent=order")
	p.Click("form .primary")
	p.See("[role=alert]", "Choose a spreadsheet first")
	p.inspect("evaluate-empty")

	p.write("typo.csv", "email,expect.quantity\n2 x A-7,two\n")
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{p.path("typo.csv")}))
	p.See(".drop", "typo.csv")
	p.Click("form .primary")
	p.See("[role=alert]", `row 1 (line 2), column "expect.quantity"`)

	rows := []string{"\ufeffEmail;expect.quantity;expect.deliver_by", "200 x A-1;200;", "5 x A-1 by 15 November;5;05/11/2027"}
	for i := range 8 {
		rows = append(rows, fmt.Sprintf("2%d x A-7;2%[1]d;", i))
	}
	p.Eval(`((dataTransfer) => (dataTransfer.items.add(new File([%+q], 'orders.csv')), dispatchEvent(new DragEvent('drop', {dataTransfer}))))(new DataTransfer())`, strings.Join(rows, "\r\n"))
	p.See(".drop", "orders.csv")
	p.Click("form .primary")
	p.See("[role=alert]", "Choose the order in dates")
	p.See("[role=alert]", "orders.csv, row 2")
	p.choose("details[open] label:nth-child(2) select", "dmy")
	p.Click("form .primary")
	p.See(".standing", "8 of 10 rows right, and 1 more right but held")
	p.See(".history", "2027-11-052027-11-15")

	p.press("the editor")
	p.edit("Extract the order", "Extract the order, in dozens,")
	p.Until("'draft:order.yaml' in sessionStorage")
	p.goTo("Evaluate")
	p.See(".note.warn", "has changed since this was measured")
	p.press("Compare")
	p.See(".standing", "Your edit is clearly worse")
	p.See(".history", "Row 4 of orders.csv")
	p.inspect("evaluate")

	p.goTo("Review")
	p.See(".empty", "Nothing waits for you") // though a row was held
}

func TestStopEndsAnEvaluation(t *testing.T) {
	const rows = 200
	var asked atomic.Int64
	project := newProject(t, func(request string) string {
		asked.Add(1)
		time.Sleep(time.Second)
		return takeOrder(request)
	})
	project.must(os.CopyFS(project.dir, os.DirFS("testdata")))
	project.write("many.csv", "email,expect.quantity\n"+strings.Repeat("2 x A-7,2\n", rows))
	p := project.start("dev").open("/console#evaluate?intent=order")
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{p.path("many.csv")}))
	p.See(".drop", "many.csv")
	p.Click("form .primary")
	p.See("[role=status]", "of 200 rows")
	p.Press(kb.Enter) // on Stop
	p.See("[role=alert]", "Stopped")
	time.Sleep(500 * time.Millisecond)
	before := asked.Load()
	time.Sleep(1500 * time.Millisecond)
	if after := asked.Load(); after != before || after == rows {
		t.Errorf("the model was asked %d times, and then %d", before, after)
	}
}
