prompt: Extract the order.
rules:
  - rule: !output.late && output.paid
    message: The total must be above zero.
