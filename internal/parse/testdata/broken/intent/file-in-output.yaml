prompt: Extract the order.
output:
  fields:
    scan: file
