prompt: Extract the order.
output:
  fields: {name: string, note?: string}
