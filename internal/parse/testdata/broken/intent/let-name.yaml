prompt: Extract the order.
let:
  line-total: output.total
