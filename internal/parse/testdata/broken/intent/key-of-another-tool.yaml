prompt: Extract the order.
max_tokens: 500
