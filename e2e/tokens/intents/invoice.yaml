description: Read an invoice's lines and total.

input:
  fields:
    text: string

system: You copy invoices into the books.
prompt: |
  Extract this invoice, with every line.

  ${input.text}

output:
  fields:
    number: string
    lines:
      items:
        fields: {description: string, quantity: integer, unit_price: number, amount: number}
    total: number

let:
  sum: output.lines.map(line, line.amount).sum()

rules:
  - name: description-is-printed
    each: output.lines
    rule: input.text.contains(item.description)
    message: The invoice does not show ${item.description}. Copy it exactly.
  - name: line-arithmetic
    each: output.lines
    rule: near(item.quantity * item.unit_price, item.amount, 0.005)
    message: ${item.quantity} times ${item.unit_price} is not ${item.amount}. Read that line again.
  - name: adds-up
    rule: near(sum, output.total, 0.005)
    message: The lines come to ${sum}, but the total is ${output.total}. Look for a missed or misread line.

limits: {attempts: 3, time: 2h}
