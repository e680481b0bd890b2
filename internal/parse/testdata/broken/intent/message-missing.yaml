prompt: Extract the order.
rules:
  - rule: output.paid
