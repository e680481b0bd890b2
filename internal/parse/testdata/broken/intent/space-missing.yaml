prompt: Extract the order.
cache:10m
disabled: true
