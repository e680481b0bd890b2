prompt: Extract the order.
output:
  fields:
    quantity: interger
