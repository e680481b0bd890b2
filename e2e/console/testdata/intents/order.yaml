description: Take an order from an email.
input:
  fields:
    email: string
    scan?: file
prompt: |
  Extract the order from this email.
  ${input.email}
output:
  fields:
    sku: string
    quantity: {type: integer, minimum: 1}
    deliver_by?: date
rules:
  - name: sku-in-email
    rule: input.email.mentions(output.sku)
    message: The email does not mention ${output.sku}.
  - name: within-stock
    rule: output.quantity <= 9000
    message: We have only 9000.
    on_fail: stop
  - name: within-limit
    rule: output.quantity <= 100
    message: More than 100 needs a person's approval.
    on_fail: review
