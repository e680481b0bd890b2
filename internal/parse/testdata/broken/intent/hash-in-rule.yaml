prompt: Extract the order.
rules:
  - rule: output.code != "A #1"
    message: The total must be above zero.
