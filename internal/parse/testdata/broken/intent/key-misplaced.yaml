prompt: Extract the order.
temperature: 0.2
