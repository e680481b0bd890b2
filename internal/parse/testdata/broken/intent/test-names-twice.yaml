prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
  - name: an order
