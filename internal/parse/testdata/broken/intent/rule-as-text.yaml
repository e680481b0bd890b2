prompt: Extract the order.
rules:
  - output.total > 0
