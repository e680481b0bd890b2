prompt: Extract the order.
let:
  banned: [rude, calm down]
  names: [output.buyer, output.seller]
  pairs: [[a, b]]
  split: [output.lines.map(line, line.sku)]
rules:
  - each: [banned]
    rule: '!output.note.mentions(item)'
    message: Do not write ${item}.
