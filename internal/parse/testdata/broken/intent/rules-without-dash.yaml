prompt: Extract the order.
rules:
  rule: output.paid
  message: It must be paid.
