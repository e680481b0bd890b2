prompt: Extract the order.
tests:
  - name: an order
    input: Two please.
    input_file: order.txt
