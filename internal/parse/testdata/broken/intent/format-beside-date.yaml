prompt: Extract the order.
output:
  fields:
    due: {type: date, format: email}
    paid: {type: date, format: DD/MM/YYYY}
