description: Read an order.
prompt: Extract the order.
# cache: 10m
input:
  fields:
    email: string
output:
  fields:
    sku: string
    quantity: {type: integer, minimum: 1}
    parts?: {items: {$ref: '#/$defs/part'}}
  $defs:
    part:
      fields:
        name: string
        parts?: {items: {$ref: '#/$defs/part'}}
rules:
  - name: sku-in-email
    rule: input.email.mentions(output.sku)
    message: The email does not mention ${output.sku}.
