prompt: Extract the order.
