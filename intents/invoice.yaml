# yaml-language-server: $schema=../spec/intent.schema.json
description: Read an invoice's lines and totals, and check that they add up.

input:
  fields:
    text: string

system: You copy invoices into the books. Copy each figure as printed, even if it looks wrong.
prompt: |
  Extract this invoice. Shipping and fees are lines too, and a discount on a line of its own has a negative price.
  A line that prints no quantity has a quantity of 1. A total printed with a minus is negative.

  ${input.text}

output:
  fields:
    supplier: string
    number: {type: string, description: The invoice number as printed.}
    currency: {type: string, pattern: '^[A-Z]{3}$', description: A code such as EUR or USD.}
    lines:
      minItems: 1
      items:
        fields:
          description: string
          quantity: number
          unit_price: number
          discount_percent?: {type: number, description: 'Only if the line prints one, such as 10 for 10%.'}
          discount?: {type: number, description: Only if the line prints an amount that is taken off it and no percentage.}
          amount: number
    taxes:
      description: Each amount of tax that is added to the lines. Empty if there is none or the prices include it.
      items: number
    total: number

# Names for the rules below to use.
let:
  sum: output.lines.map(line, line.amount).sum() + output.taxes.sum()
  # A quantity of 1 and a price of 0 often go unprinted.
  figures: |
    output.lines.map(line, line.quantity).without([1]) + output.taxes.without([0]) +
    output.lines.map(line, [line.unit_price, line.discount.orValue(0), line.amount]).flatten().without([0])
  # A line is rounded to a cent, or to a whole unit where there are no cents.
  rounding: 'output.currency in ["JPY", "KRW", "VND", "CLP", "ISK", "HUF", "IDR", "TWD"] ? 0.99 : 0.01'

# An invoice can itself be wrong. With retry_then_review the model looks once
# more, and if the problem is still there, a person gets the answer.
rules:
  - name: number-is-printed
    rule: input.text.mentions(output.number)
    message: The invoice does not show the number ${output.number}. Copy it exactly.
    on_fail: retry_then_review

  - name: line-arithmetic
    each: output.lines
    rule: |
      near(item.quantity * item.unit_price * (1 - item.discount_percent.orValue(0) / 100) - item.discount.orValue(0), item.amount, rounding)
    message: In line ${index + 1}, ${item.quantity} times ${item.unit_price}, less any discount, is not ${item.amount}. Read that line again.
    on_fail: retry_then_review

  - name: adds-up
    rule: near(sum, output.total, 0.01)
    message: The lines and taxes come to ${sum}, but the total is ${output.total}. Look for a missed or misread line.
    on_fail: retry_then_review

  # Without the next three rules, the model could satisfy the two above with a figure that is printed nowhere.
  # `mentionsAmount` finds 1250.5 whether it is printed 1,250.50, 1.250,50 or 1 250,50.
  # It shows that a figure is somewhere in the text, not that it is in the right place: a line's amount
  # passes as a tax, or as the total of an answer that has only that line. Before you pay,
  # compare the total with what you expect, such as the order's value in `context`.
  - name: figures-are-printed
    each: figures.distinct()
    rule: input.text.mentionsAmount(item) || input.text.mentionsAmount(-item) # a discount may be printed with no minus
    message: The invoice does not show the figure ${item}. Copy figures as printed; do not work them out.
    on_fail: retry_then_review

  - name: percentages-are-printed
    each: output.lines
    when: item.discount_percent.orValue(0) != 0
    rule: input.text.mentions(item.discount_percent)
    message: The invoice does not show a discount of ${item.discount_percent}%. Copy it as printed.
    on_fail: retry_then_review

  - name: total-is-printed
    rule: input.text.mentionsAmount(output.total)
    message: The invoice does not show the total ${output.total}. Copy it as printed, with its sign and in full.
    on_fail: retry_then_review

# The replies are scripted. &name marks a value, and *name uses it again.
tests:
  - name: a misread number and a missed line are repaired
    input:
      text: |
        Alder Office, invoice R-2041
        2 desks at 620.25    1,240.50
        Shipping                30.00
        VAT 20%                254.10
        Total EUR            1,524.60
    replies:
      - answer:
          supplier: Alder Office
          number: R-2014
          currency: EUR
          lines:
            - &desks {description: desks, quantity: 2, unit_price: 620.25, amount: 1240.50}
          taxes: [254.10]
          total: 1524.60
      - answer:
          supplier: Alder Office
          number: R-2041
          currency: EUR
          lines:
            - *desks
            - {description: Shipping, quantity: 1, unit_price: 30, amount: 30}
          taxes: [254.10]
          total: 1524.60
    expect:
      attempts: 2
      failed: [number-is-printed, adds-up]
      output: {number: R-2041, total: 1524.60}

  - name: the supplier's own mistake goes to a person, even if the model covers it up
    input: {text: 'Birke GmbH, invoice 77. 3 chairs at 400,00: 1.300,00. Total EUR 1.300,00'}
    replies:
      - answer: &as-printed
          supplier: Birke GmbH
          number: '77'
          currency: EUR
          lines: [{description: chairs, quantity: 3, unit_price: 400, amount: 1300}]
          taxes: []
          total: 1300
      - answer:
          <<: *as-printed
          lines: [{description: chairs, quantity: 3, unit_price: 400, amount: 1200}]
          total: 1200
      - answer: *as-printed
    expect:
      outcome: review
      failed: [line-arithmetic, figures-are-printed, total-is-printed]
      output: {total: 1300}

  - name: one misread line is repaired by an edit
    input: {text: 'Alder Office, invoice 31. 4 lamps at 35.00: 140.00. 2 desks at 620.25: 1,240.50. Total EUR 1,380.50'}
    replies:
      - answer:
          supplier: Alder Office
          number: '31'
          currency: EUR
          lines:
            - {description: lamps, quantity: 2, unit_price: 35, amount: 140}
            - *desks
          taxes: []
          total: 1380.50
      - edit: [{op: replace, path: /lines/0/quantity, value: 4}]
    expect:
      failed: [line-arithmetic]
      that: ['output.lines[0].quantity == 4']

  - name: a discount and a price with three decimals pass
    input: {text: 'Volt Ltd, invoice 9. 1,000 kWh at 0.125: 125.00. Discount -5.00. Total GBP 120.00'}
    replies:
      - answer:
          supplier: Volt Ltd
          number: '9'
          currency: GBP
          lines:
            - {description: kWh, quantity: 1000, unit_price: 0.125, amount: 125}
            - {description: Discount, quantity: 1, unit_price: -5, amount: -5}
          taxes: []
          total: 120

  - name: a currency shows that 2,500 is not 2.5
    input: {text: 'Alder Office, invoice 12. 2 chairs at 1,250 = 2,500. Total 2,500 USD'}
    replies:
      - answer: &misread
          supplier: Alder Office
          number: '12'
          currency: USD
          lines: [{description: chairs, quantity: 2, unit_price: 1.25, amount: 2.5}]
          taxes: []
          total: 2.5
      - answer:
          <<: *misread
          lines: [{description: chairs, quantity: 2, unit_price: 1250, amount: 2500}]
          total: 2500
    expect:
      failed: [figures-are-printed, total-is-printed]
      output: {total: 2500}

  - name: a total of 1 must be printed too
    input: {text: 'Alder Office, invoice 12. Chair 1,000 USD. Total 1,000 USD'}
    replies:
      - answer: {<<: *misread, lines: [{description: Chair, quantity: 1, unit_price: 1, amount: 1}], total: 1}
      - answer: {<<: *misread, lines: [{description: Chair, quantity: 1, unit_price: 1000, amount: 1000}], total: 1000}
    expect:
      failed: [figures-are-printed, total-is-printed]
      output: {total: 1000}

  - name: a credit note keeps its minus
    input: {text: 'Birke GmbH, Gutschrift 77. 2 Stühle -400,00 -800,00. MwSt -152,00. Gesamt -952,00 €'}
    replies:
      - answer: &charge {<<: *as-printed, lines: [{description: Stühle, quantity: 2, unit_price: 400, amount: 800}], taxes: [152], total: 952}
      - answer: &credit {<<: *as-printed, lines: [{description: Stühle, quantity: 2, unit_price: -400, amount: -800}], taxes: [-152], total: -952}
    expect:
      failed: [total-is-printed]
      output: {total: -952}

  - name: an invoice gains no minus
    input: {text: 'Birke GmbH, Rechnung 77. 2 Stühle 400,00 800,00. MwSt 152,00. Gesamt 952,00 €'}
    replies:
      - answer: *credit
      - answer: *charge
    expect:
      failed: [total-is-printed]
      output: {total: 952}

  - name: a discount column and a line rounded to whole yen pass
    input: {text: "さくら商事 請求書 8\nネジ 3個 33.5 101円\n椅子 2脚 400 10% 720円\n机 1台 900 値引 50 850円\n合計 1,671円"}
    replies:
      - answer:
          supplier: さくら商事
          number: '8'
          currency: JPY
          lines:
            - {description: ネジ, quantity: 3, unit_price: 33.5, amount: 101}
            - {description: 椅子, quantity: 2, unit_price: 400, discount_percent: 10, amount: 720}
            - {description: 机, quantity: 1, unit_price: 900, discount: 50, amount: 850}
          taxes: []
          total: 1671
    expect:
      attempts: 1

  - name: a discount that the invoice does not show goes to a person
    input: {text: 'Volt Ltd, invoice 81. 2 lamps at 50.00: 90.00. Total GBP 90.00'}
    replies:
      - answer: &covered-up
          supplier: Volt Ltd
          number: '81'
          currency: GBP
          lines: [{description: lamps, quantity: 2, unit_price: 50, discount_percent: 10, amount: 90}]
          taxes: []
          total: 90
      - answer: *covered-up
    expect: {outcome: review, failed: [percentages-are-printed]}
