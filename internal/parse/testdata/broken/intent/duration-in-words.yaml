prompt: Extract the order.
cache: ten minutes
