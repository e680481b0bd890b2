prompt: Extract the order.
output:
  fields:
    sku: {type: string
    quantity: integer
