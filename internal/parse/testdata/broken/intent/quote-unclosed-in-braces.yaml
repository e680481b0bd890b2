prompt: Extract the order.
output:
  fields:
    name: {type: string, description: "Who wrote it.}
    sku: {type: string, pattern: '^A-\d+$'}
