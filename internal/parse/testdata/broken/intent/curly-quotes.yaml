prompt: Extract the order.
description: “Orders” are “read”
output:
  fields:
    size: {enum: [“small”, large, '“huge”']}
    sku: {type: string, pattern: ‘^A’}
rules:
  - name: “paid”
    rule: output.paid
    message: It must be paid.
