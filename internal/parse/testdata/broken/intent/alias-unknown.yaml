prompt: Extract the order.
output: *order
