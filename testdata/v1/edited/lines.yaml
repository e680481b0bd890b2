prompt: List the lines of the order. ${input.email}
input:
  fields: {email: string}
output:
  items:
    fields: {sku: string, quantity: integer, 'note?': string}
rules:
  - {name: within-limit, each: output, rule: item.quantity <= 1000, message: More than 1000 needs approval., on_fail: review}
  - {name: unusual, each: output, rule: item.quantity != 7, message: Nobody orders seven., on_fail: warn}
  - {name: no-notes, each: output, rule: "!has(item.note)", message: Leave the note out.}
judge: {criteria: 'Is the order polite?'}
limits: {attempts: 2}
