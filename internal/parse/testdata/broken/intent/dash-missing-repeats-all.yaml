prompt: Extract the order.
rules:
  - rule: output.total > 0
    message: Too low.
    rule: output.paid
    message: It must be paid.
