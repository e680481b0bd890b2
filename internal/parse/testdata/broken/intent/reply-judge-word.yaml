prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
    replies:
      - judge: pass
