input:
  fields: {text: string}
steps:
  - name: parts
    each: input.text.chunks(20)
    run: desk/say
    input: ${item.text}
output:
  fields:
    parts: {from: steps.parts}
    count: {type: integer, from: size(steps.parts)}
