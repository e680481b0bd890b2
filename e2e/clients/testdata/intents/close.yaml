description: 'Names and texts that the languages read as something else: */ """ \'
input: &odd
  fields:
    class: string
    class_: integer
    a-b: string
    a_b?: date
    2nd?: string
    _hidden?: string
    model_dump?: boolean
    str?: {enum: ['"', '\', "\n", '`', é]}
    __proto__?: {fields: {day: date}}
    constructor?: date
    ﬁ?: string
    名前?: {type: string, description: 'Ends in a "'}
    days?: {type: object, additionalProperties: {items: {type: [date, null]}}}
    empty?: {type: object, additionalProperties: false}
    either?: {type: [string, number, null]}
    size?: {enum: [small, null]}
    self?: {$ref: '#'}
prompt: Copy this. ${input}
output: *odd
tests:
  - input: &all
      class: a
      class_: 1
      a-b: b
      a_b: 2026-11-15
      2nd: c
      _hidden: d
      model_dump: true
      str: "\n"
      __proto__: {day: 2026-01-02}
      constructor: 2026-01-03
      ﬁ: e
      名前: f
      days: {__proto__: [2026-01-04, null]}
      empty: {}
      either: null
      size: null
      self: {class: g, class_: 2, a-b: h, a_b: 2026-01-05, either: 0.5}
    replies: [{answer: *all}]
    expect: {attempts: 1}
