prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
    outcome: failed
