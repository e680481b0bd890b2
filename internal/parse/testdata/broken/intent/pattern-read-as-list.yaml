prompt: Extract the order.
output:
  fields:
    sku:
      type: string
      pattern: [A-Z]
