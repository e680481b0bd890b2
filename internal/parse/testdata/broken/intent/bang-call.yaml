prompt: Extract the order.
rules:
  - rule: !has(output.note)
    message: The total must be above zero.
