prompt: Outline this text. ${input}
output:
  fields:
    title: string
    first?: {$ref: "#"}
    children: {items: {$ref: "#"}}
    nest: {$ref: "#/$defs/nest"}
  $defs:
    nest: {items: {$ref: "#/$defs/nest"}}
