input:
  fields: {source: string, document: string}
system: You extract invoices. Copy the header and every line item exactly as written.
prompt: |-
  Source: ${input.source}

  ${input.document}
output: {$ref: output.schema.json}
rules:
  - rule: output.currency in ["USD", "EUR", "GBP"]
    message: currency is not an allowed value
  - each: output.lines
    rule: item.quantity > 0
    message: quantity must be positive
  - each: output.lines
    rule: near(item.line_total, item.quantity * item.unit_price, 0.01)
    message: line_total must equal quantity * unit_price
  - rule: near(output.lines.map(line, line.line_total).sum(), output.total, 0.01)
    message: total must equal the sum of the lines
limits: {attempts: 2}
