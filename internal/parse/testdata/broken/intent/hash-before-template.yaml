prompt: Extract the order.
rules:
  - rule: output.total > 0
    message: Order # ${output.id} is unknown.
