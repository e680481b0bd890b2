description: An array root, with a range on a decimal that the server does not enforce.
prompt: Score the parts of this text. ${input}
output:
  type: array
  minItems: 1
  maxItems: 2
  items:
    fields:
      part: {enum: [start, middle, end]}
      score: {type: number, minimum: 0}
rules:
  - name: once
    rule: output.map(s, s.part).isUnique()
    message: Score each part once.
