prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
    replies:
      - answer: Two.
        judge: []
