prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
    now: 01/10/2026
