prompt: Extract the order.
output:
  fields:
    size: {enum: small, medium, large, description: The size.}
