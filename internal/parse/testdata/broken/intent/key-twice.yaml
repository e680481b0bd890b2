prompt: Extract the order.
cache: 1m
cache: 2m
