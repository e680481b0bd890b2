prompt: Extract the order.
rules:
  - rule: "urgent" in output.tags
    message: The total must be above zero.
