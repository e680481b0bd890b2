# This comment must outlive every save.
description: Turn a customer's email into an order line.
include: [_desk.yaml]

input:
  fields:
    email: string

prompt: |
  Extract the purchase request from this email.
  ${input.email}

output:
  fields:
    contact: string
    sku: string
    quantity: {type: integer, minimum: 1}

rules:
  - name: sku-in-email
    rule: input.email.mentions(output.sku)
    message: The email does not mention ${output.sku}. Copy the SKU exactly.
