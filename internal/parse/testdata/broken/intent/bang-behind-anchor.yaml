prompt: Extract the order.
rules:
  - rule: &ok ! output.ok
    message: The total must be above zero.
