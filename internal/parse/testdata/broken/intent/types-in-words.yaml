prompt: Extract the order.
context:
  fields:
    limit: 200
output:
  fields:
    tags: list of strings
    sku: string, required
    total: currency
    paid: yes/no
