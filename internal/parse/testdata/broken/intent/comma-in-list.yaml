prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
    expect:
      that: [output.lines.all(x, x > 0)]
