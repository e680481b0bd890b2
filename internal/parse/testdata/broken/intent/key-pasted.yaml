prompt: Extract the order.
api_key: sk-made-up-0123
