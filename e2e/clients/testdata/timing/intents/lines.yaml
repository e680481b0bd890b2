stream: true
input:
  fields:
    reply: string
    lines: &lines {items: {fields: {sku: string, quantity: integer, price: number, ships: date}}}
prompt: ${input.reply} ${input.lines}
output:
  fields: {lines: *lines}
