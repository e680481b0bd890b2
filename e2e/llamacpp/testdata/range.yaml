description: Rules that noise breaks about half the time.
prompt: Give the range in this text. ${input}
output:
  fields:
    low: {type: integer, minimum: 0, maximum: 9}
    high: {type: integer, minimum: 0, maximum: 9}
    unit: {enum: [kg, g]}
rules:
  - name: ordered
    rule: output.low < output.high
    message: low must be less than high.
tests:
  - name: any range
    input: 2 to 5 kg
