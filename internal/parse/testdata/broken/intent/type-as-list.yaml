prompt: Extract the order.
output:
  fields:
    tags: [string]
