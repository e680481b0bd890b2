prompt: Extract the order.
output:
  fields:
    note: string
    note?: string
