prompt: Extract the order.
output:
  fields:
    sku: string
  required: [sku]
