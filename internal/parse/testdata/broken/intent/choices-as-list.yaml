prompt: Extract the order.
output:
  fields:
    size: [small, large]
