prompt: Extract the order.
output:
  sku: string
