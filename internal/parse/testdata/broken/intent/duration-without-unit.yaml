prompt: Extract the order.
limits: {time: 60}
