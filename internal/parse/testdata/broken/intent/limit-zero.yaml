prompt: Extract the order.
limits: {attempts: 0}
