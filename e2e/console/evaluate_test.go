package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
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
	p.choose("details[open] label:nth-child(2) select", "dmy")
	p.Click("form .primary")
	p.See(".standing", "8 of 10 rows right")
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
