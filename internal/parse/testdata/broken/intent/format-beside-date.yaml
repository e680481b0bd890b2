prompt: Extract the order.
output:
  fields:
    due: {type: date, format: email}
