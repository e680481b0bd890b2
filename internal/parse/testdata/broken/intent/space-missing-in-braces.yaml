prompt: Extract the order.
limits: {attempts:3}
