prompt: Extract the order.
output:
  fields:
    sku: string
  rules: []
