prompt: Extract the order.
rules:
  - rule: !output.lines.all(x, x > 0)
    message: The total must be above zero.
