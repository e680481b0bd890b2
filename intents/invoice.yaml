# yaml-language-server: $schema=../spec/intent.schema.json
description: Read an invoice's lines and totals, and check that they add up.

input:
  fields:
    text: string

system: You copy invoices into the books. Copy each figure as printed, even if it looks wrong.
prompt: |
  Extract this invoice. Shipping and fees are lines too, and a discount is a line with a negative price.
  A line that prints no quantity has a quantity of 1.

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
          amount: number
    taxes:
      description: Each amount of tax that is added to the lines. Empty if there is none or the prices include it.
      items: number
    total: number

# Names for the rules below to use.
let:
  sum: output.lines.map(line, line.amount).sum() + output.taxes.sum()
  figures: output.lines.map(line, [line.quantity, line.unit_price, line.amount]).flatten() + output.taxes + [output.total]

# An invoice can itself be wrong. With retry_then_review the model looks once
# more, and if the problem is still there, a person gets the answer.
rules:
  - name: number-is-printed
    rule: input.text.mentions(output.number)
    message: The invoice does not show the number ${output.number}. Copy it exactly.
    on_fail: retry_then_review

  - name: line-arithmetic
    each: output.lines
    rule: near(item.quantity * item.unit_price, item.amount, 0.01) # a cent for rounding
    message: In line ${index + 1}, ${item.quantity} times ${item.unit_price} is not ${item.amount}. Read that line again.
    on_fail: retry_then_review

  - name: adds-up
    rule: near(sum, output.total, 0.01)
    message: The lines and taxes come to ${sum}, but the total is ${output.total}. Look for a missed or misread line.
    on_fail: retry_then_review

  # Without this rule, the model could satisfy the two above by making up a figure.
  # `mentions` finds 1250.5 whether it is printed 1,250.50, 1.250,50 or 1 250,50.
  # It shows that a figure is somewhere in the text, not that it is in the right place.
  - name: figures-are-printed
    each: figures.distinct()
    rule: item in [0, 1] || input.text.mentions(math.abs(item)) # 0 and 1 often go unprinted
    message: The invoice does not show the figure ${item}. Copy figures as printed; do not work them out.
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
      failed: [line-arithmetic, figures-are-printed]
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
      failed: [figures-are-printed]
      output: {total: 2500}
