# The schemas and values for true.txt and mistakes.txt.
input:
  type: object
  additionalProperties: false
  required: [email, ids]
  properties:
    email: {type: string}
    ids: {type: array, items: {type: integer}}
context:
  type: object
  required: [limit, prices]
  properties:
    limit: {type: integer}
    prices: {type: object, additionalProperties: {type: number}}
output:
  type: object
  additionalProperties: false
  required: [sku, quantity, total, team, due, at, lines, tags, urgent, confidence, id, huge, tree, either]
  properties:
    sku: {type: string}
    quantity: {type: integer}
    total: {type: number}
    confidence: {type: number}
    team: {enum: [support, billing, other]}
    urgent: {type: boolean}
    due: {type: string, format: date}
    at: {type: string, format: date-time}
    id: {type: integer}
    huge: {type: integer}
    note: {type: [string, "null"]}
    discount: {type: number}
    address: {type: object, required: [city], properties: {city: {type: string}}}
    tags: {type: array, items: {enum: [red, green]}}
    lines:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [quantity, price]
        properties: {quantity: {type: integer}, price: {type: number}, tax: {type: number}}
    tree: {$ref: "#/$defs/tree"}
    either: {anyOf: [{type: string}, {type: array, items: {type: string}}]}
    extra: {}
    unit-price: {type: number}
    größe: {type: integer}
    in: {type: string}
  $defs:
    tree: {type: object, required: [name], properties: {name: {type: string}, children: {type: array, items: {$ref: "#/$defs/tree"}}}}

call:
  input:
    email: "Hi,\nplease send  1,400 of A-1192 at 12.50 to the Café in STRASSE 5. Dana’s order. 東京都に"
    ids: [1, 2, 3]
  context: {limit: 100, prices: {A-1192: 12.5}, unlisted: secret-value}
  output:
    sku: A-1192
    quantity: 40.0
    total: 60.27
    confidence: 0.5
    team: billing
    urgent: false
    due: "2026-10-02"
    at: "2026-10-01t23:59:60z"
    id: 9007199254740993
    huge: 123456789012345678901234567890
    note: null
    tags: [red, green, red]
    lines: [{quantity: 3, price: 19.99}, {quantity: 3, price: 0.1, tax: 0}]
    tree: {name: a, children: [{name: b}]}
    either: text
    extra: {day: "2026-10-03", list: [1, null], word: secret-value, nothing: null}
    unit-price: 2
    größe: 3
    in: stock
