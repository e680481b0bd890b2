promt: Extract the order.
output:
  fields: {sku: str, note?: string}
rules:
  - rule: output.a ? true : false
    message: got: ${output.a}
  - rule: ! output.ok
    mesage: See #2
limits: {time: 60}
