prompt: Extract the order.
output:
  fields:
    size: {enum: [small, large}
