description: Turn a customer's email into an order line.
input:
  fields:
    email: string
context:
  fields:
    max_quantity: integer
prompt: Extract the order from this email.
output:
  fields:
    sku: string
    quantity: {type: integer, minimum: 1}
rules:
  - name: within-limit
    rule: output.quantity <= context.max_quantity
    message: A large order needs a person's approval.
    on_fail: review
validators: [sku-in-stock]
