prompt: Extract the order.
rules:
