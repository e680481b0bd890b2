prompt: Extract the order.
rules:
  - rule: output.paid
    message: It must be paid.
  • rule: output.total > 0
    mesage: Too low.
  -rule: output.total < 9
    message: Too high.
