prompt: Extract the order.
rules:
  - rule: output.total > 0
    message: got: ${output.total}
