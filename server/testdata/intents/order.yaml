description: Read an order.
prompt: Extract the order.
input:
  fields:
    email: string
    id?: integer
context:
  fields:
    max_quantity?: integer
output:
  fields:
    sku: string
    quantity: {type: integer, minimum: 1}
rules:
  - name: sku-in-email
    rule: input.email.mentions(output.sku)
    message: The email does not mention ${output.sku}.
  - name: within-limit
    rule: 'output.quantity <= (has(context.max_quantity) ? context.max_quantity : 100)'
    message: Orders of ${output.quantity} need approval.
    on_fail: review
limits: {attempts: 2}
