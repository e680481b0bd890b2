prompt: List the lines of the order. ${input.email}
input:
  fields: {email: string}
output:
  items:
    fields: {sku: string, quantity: integer, 'note?': string}
rules:
  - {name: sku-in-email, each: output, rule: input.email.mentions(item.sku), message: 'The email does not mention ${item.sku}.'}
  - {name: within-limit, each: output, rule: item.quantity <= 100, message: More than 100 needs approval., on_fail: review}
  - {name: unusual, each: output, rule: item.quantity != 7, message: Nobody orders seven., on_fail: warn}
judge: {criteria: 'Is the order polite?'}
limits: {attempts: 2}
