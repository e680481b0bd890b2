prompt: Extract the order.
output:
  feilds:
    sku: string
