# yaml-language-server: $schema=../spec/intent.schema.json
description: Read the shop, day and total of a till receipt, and check that it shows them.

# 03/04/2026 is in March or in April, and 1,250 with no currency is 1250 or 1.25. If nothing else on the
# receipt tells which, both pass with a warning. To settle it, say where your receipts come from:
# locale: en-GB

input:
  fields:
    text: string

system: You copy receipts into an expense report. Copy only what is printed.
prompt: |
  Extract this receipt. The total is what was paid in the end, after tax, discounts and rounding.
  It is not the cash handed over, and not the change. A total printed with a minus is negative.

  ${input.text}

output:
  fields:
    company: {type: string, minLength: 1, description: 'The name of the shop, letter for letter as printed.'}
    date: {type: date, description: The day of the purchase.}
    total: number

# A scan can be unreadable. With retry_then_review the model looks once
# more, and if the problem is still there, a person gets the answer.
rules:
  - name: total-is-printed
    rule: input.text.mentionsAmount(output.total)
    message: The receipt does not show the total ${output.total}. Copy it as printed, with its sign and in full; do not work it out.
    on_fail: retry_then_review

  - name: date-is-printed
    rule: input.text.mentions(output.date)
    message: The receipt does not show the day ${output.date}. Check the year, and the order of day and month.
    on_fail: retry_then_review

  # Scans often garble a logo, and a model that mends the name is right to.
  - name: company-is-printed
    rule: input.text.mentions(output.company)
    message: The receipt does not show the name ${output.company}.
    on_fail: warn

tests:
  - name: a total a thousand times too large and a wrong year are repaired
    input:
      text: |
        KEDAI BUKU ALDER
        28 MAR 18 18:32:36
        1 PC * 9.000     9.00
        TOTAL RM 9.00
    replies:
      - answer: {company: Kedai Buku Alder, date: 2028-03-18, total: 9000}
      - answer: {company: Kedai Buku Alder, date: 2018-03-28, total: 9}
    expect:
      attempts: 2
      failed: [total-is-printed, date-is-printed]
      output: {date: 2018-03-28, total: 9}

  - name: a time of day does not make a German total small
    input: {text: 'Möbel Birke, 15. März 2026, 14.30 Uhr. Summe 1.250 EUR'}
    replies:
      - answer: {company: Möbel Birke, date: 2026-03-15, total: 1.25}
      - answer: {company: Möbel Birke, date: 2026-03-15, total: 1250}
    expect:
      failed: [total-is-printed]
      output: {total: 1250}

  - name: a refund keeps its minus
    input: {text: 'Möbel Birke, 15.03.2026. Gutschrift -1.250,00 €'}
    replies:
      - answer: {company: Möbel Birke, date: 2026-03-15, total: 1250}
      - answer: {company: Möbel Birke, date: 2026-03-15, total: -1250}
    expect:
      failed: [total-is-printed]
      output: {total: -1250}

  - name: a Japanese receipt passes
    input: {text: 'さくら書店 ２０２６年３月１５日 合計１，２８０円'}
    replies:
      - answer: {company: さくら書店, date: 2026-03-15, total: 1280}
    expect:
      attempts: 1

  - name: a name that the scan garbled only warns
    input: {text: 'ALDFR CAFE 2026-03-15 Total $7.80'}
    replies:
      - answer: {company: Alder Cafe, date: 2026-03-15, total: 7.80}
    expect:
      attempts: 1
      failed: [company-is-printed]

  - name: a receipt with no day goes to a person
    input: {text: 'Alder Cafe. Total $7.80'}
    replies:
      - answer: &guess {company: Alder Cafe, date: 2026-01-01, total: 7.80}
      - answer: *guess
    expect:
      outcome: review
      failed: [date-is-printed]
