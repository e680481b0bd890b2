prompt: Extract the order.
limits:
  <<: three
