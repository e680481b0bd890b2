prompt: Outline these topics.
input: {items: string}
output:
  items: {$ref: '#/$defs/section'}
  $defs:
    section:
      fields:
        enum: {$ref: '#/$defs/title'}
        marker?: {const: '#'}
        below: {$ref: '#'}
    title: {type: string, minLength: 1}
