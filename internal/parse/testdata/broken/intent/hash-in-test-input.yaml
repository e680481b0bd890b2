prompt: Extract the order.
tests:
  - input: Where is order #12?
