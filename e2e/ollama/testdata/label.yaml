input:
  fields: {text: string}
prompt: Is this friendly? ${input.text}
output:
  fields:
    tone: {enum: [friendly, unfriendly]}
params: {reasoning_effort: low}
limits: {output_tokens: 200, time: 5m}
