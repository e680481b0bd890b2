description: Read the shop, day and total of a till receipt.

input:
  fields:
    text: string

system: You copy receipts into an expense report. Copy only what is printed.
prompt: |
  Extract this receipt: the name of the shop, the day of the purchase as YYYY-MM-DD, and the total.
  The total is what was paid in the end. It is not the cash handed over, and not the change.

  ${input.text}

output:
  fields:
    company: string
    date: date
    total: number

# An app would use `mentions`. These are cruder, so that Python can check exactly the same.
let:
  months: [JAN, FEB, MAR, APR, MAY, JUN, JUL, AUG, SEP, OCT, NOV, DEC]
  day: '"0?" + string(output.date.day())'
  month: '"(0?" + string(output.date.month()) + "|" + months[output.date.month() - 1] + "[A-Z]*)"'
  year: string(output.date.year())
  gap: '"[-/., ]+"'
  day_and_month: '"(" + day + gap + month + "|" + month + gap + day + ")"'
  year_last: day_and_month + gap + "(" + year + "|" + string(output.date.year() % 100) + ")"
  year_first: year + gap + month + gap + day

rules:
  - name: company-is-printed
    rule: input.text.upperAscii().contains(output.company.upperAscii())
    message: The receipt does not show the name ${output.company}. Copy it exactly.
  - name: date-is-printed
    rule: input.text.matches("(^|[^0-9])(" + year_last + "|" + year_first + ")([^0-9]|$)")
    message: The receipt does not show the day ${output.date}. Check the year, and the order of day and month.
  - name: total-is-printed
    rule: regex.extractAll(input.text.replace(",", ""), "[0-9]+[.][0-9]+").exists(figure, double(figure) == output.total)
    message: The receipt does not show the total ${output.total}. Copy it as printed; do not work it out.
  - name: large
    rule: output.total <= 500
    message: A total above 500 needs a person's approval.
    on_fail: review

limits: {attempts: 3, time: 2h}
