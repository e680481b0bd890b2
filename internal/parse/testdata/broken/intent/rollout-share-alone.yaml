prompt: Extract the order.
rollout: 10%
