prompt: Extract the order.
judge: true
