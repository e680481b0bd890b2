prompt: Extract the order.
rules:
  - rule: ! output.ok
    message: The total must be above zero.
