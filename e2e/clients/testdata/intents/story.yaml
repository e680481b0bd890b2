stream: true
input:
  fields: {topic: string}
prompt: ${input.topic}
output:
  fields:
    a/b~c: {type: string, minLength: 3}
    scenes: {items: {fields: {text: string, cast: integer}}}
fallback: {a/b~c: Nothing., scenes: []}
