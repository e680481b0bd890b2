prompt: Extract the order, at the price of ${input.price}. ${input.email}
input:
  fields: {email: string, price: number}
output:
  fields: {sku: string, quantity: integer, 'note?': string}
rules:
  - {name: sku-in-email, rule: input.email.mentions(output.sku), message: 'The email does not mention ${output.sku}.'}
  - {name: within-limit, rule: output.quantity <= 100, message: More than 100 needs approval., on_fail: review}
  - {name: unusual, rule: output.quantity != 7, message: Nobody orders seven., on_fail: warn}
limits: {attempts: 2}
