prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
    expect:
      that:
        - output.paid ? output.total > 0 : true
