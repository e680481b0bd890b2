prompt: Extract the order.
rules:
  - rule: output.total > 0
    message: `total` must be above zero.
