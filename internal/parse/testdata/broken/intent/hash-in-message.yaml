prompt: Extract the order.
rules:
  - rule: output.total > 0
    message: line #${index} is wrong
