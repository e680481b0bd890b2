prompt: Extract the order.
output: &a
  items: *a
