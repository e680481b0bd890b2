input:
  fields: {email: string}
context:
  fields: {credit: integer}
prompt: "Take the order: ${input.email}"
output:
  fields:
    sku: string
    quantity: integer
rules:
  - name: sku-in-email
    rule: input.email.mentions(output.sku)
    message: The email does not mention ${output.sku}.
  - name: within-credit
    rule: output.quantity <= context.credit
    message: ${output.quantity} is over the credit limit.
    on_fail: stop
  - name: large-order
    rule: output.quantity <= 100
    message: ${output.quantity} is a large order.
    on_fail: review
  - name: odd-quantity
    rule: output.quantity != 13
    message: That is an unlucky number.
    on_fail: warn
tests:
  - name: a large order is held
    input: {email: A-7 500}
    context: {credit: 1000}
    replies: [{answer: {sku: A-7, quantity: 500}}]
    expect: {outcome: review}
