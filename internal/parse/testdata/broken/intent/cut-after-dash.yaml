prompt: Extract the order.
rules:
  - rule: output.total > 0
    message: The total must be above zero.
  -
