prompt: Extract the order.
rules:
  - rule: output.total > 0
    message: #1 must be first.
