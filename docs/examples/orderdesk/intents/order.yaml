description: Turn a customer's email into an order line.
input:
  fields:
    email: string
prompt: |
  Extract the order from this email.

  ${input.email}
output:
  fields:
    sku: string
    quantity: {type: integer, minimum: 1}
rules:
  # Change this limit while the service runs. Then try renaming `quantity` above.
  - name: within-limit
    rule: output.quantity <= 100
    message: A large order needs a person's approval.
    on_fail: review
validators:
  - sku-in-stock
