prompt: Extract the order.
rules:
  - rule: output.total > 0
    message: "The total is wrong.
  - rule: output.paid
    message: "It must be paid."
