prompt: Extract the order.
output:
  fields:
    sku: {type: string minLength: 1}
