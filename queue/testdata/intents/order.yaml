input:
  fields:
    email: string
    account?: integer
context:
  fields:
    credit?: integer
output:
  fields:
    quantity: integer
prompt: "Today is ${today}. ${input.email} ${input.?account.orValue(0)}"
rules:
  - {name: large, rule: output.quantity <= context.?credit.orValue(100), message: The order is large., on_fail: review}
