prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
    replies:
      - findings: {sku-in-stock: [Sold out.]}
