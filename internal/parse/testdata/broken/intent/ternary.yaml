prompt: Extract the order.
rules:
  - rule: output.paid ? output.total > 0 : true
    message: The total must be above zero.
