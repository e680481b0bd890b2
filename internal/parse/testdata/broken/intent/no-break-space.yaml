prompt: Extract the order.
output:
  type: string
