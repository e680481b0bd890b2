prompt: Extract the order.
let:
  big: output.total > 9
  big: output.total > 99
