prompt: |
  Extract the order.
Be brief.
cache: 1m
