description: Quote for an order.
input:
  fields:
    email: string
    needed_by?: date
    received?: date-time
    budget?: number
    note?: {type: [string, null]}
    photo?: file
context:
  fields:
    limit?: integer
prompt: Quote for ${input.email}, given ${input}
output:
  fields:
    quantity: {type: integer, minimum: 1}
    price: number
    ships?: date
    at?: date-time
    total: {from: output.quantity * output.price}
rules:
  - name: small
    rule: '!has(context.limit) || output.quantity <= context.limit'
    message: A large order needs a person's approval.
    on_fail: review
