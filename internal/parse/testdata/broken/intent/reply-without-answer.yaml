prompt: Extract the order.
tests:
  - replies:
      - {quantity: 2}
