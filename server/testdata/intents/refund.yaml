prompt: How much should be refunded?
context:
  fields:
    paid: number
output: number
rules:
  - rule: output <= context.paid
    message: That is more than was paid.
