prompt: Extract the order.
rollout: {start: 0.1}
