prompt: Extract the order.
