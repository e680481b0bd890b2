description: Turn a customer's email into an order line. # an ordinary comment
model: [default, local/qwen]
params: {temperature: 0.2, top_p: .9, reasoning_effort: low}
include: [_house.yaml]
disabled: false
locale: en_GB
input:
  fields:
    email: string
    zip: string
    scan?: file
    turns?: {items: {fields: {role: {enum: [user, assistant]}, text: string}}}
context:
  fields:
    max_quantity: integer
system: You work on the order desk.
prompt: |
  Extract the purchase request from this email.
  ${input.email}
history: ${input.turns}
output:
  fields:
    sku: {type: string, pattern: '^A-\d{4}$'}
    quantity: {type: integer, minimum: 1}
    deliver_by?: {type: [date, null], description: When it is needed.}
let:
  large: output.quantity > context.max_quantity
adjust:
  - when: has(output.sku)
    set: {sku: '${output.sku.trim()}', quantity: 1}
    reason: Spaces carry no meaning.
  - each: output.lines
    set: {sku: none}
rules:
  - &limit
    name: within-limit
    rule: '!large'
    message: More than ${context.max_quantity} needs approval.
    on_fail: review
  - <<: *limit
    name: each-line
    when: has(output.lines)
    each: output.lines
validators:
  - sku-in-stock
  - {name: known-contact, with: {list: customers}, on_fail: warn}
judge: {mode: always, criteria: The quantity is the one asked for., model: fast, on_unreadable: pass}
limits: {attempts: 3, model_calls: 6, time: 1m30s, request_time: 20s, output_tokens: 500, tokens: 9000, cost_usd: 0.05}
cache: 1d
fallback: {sku: A-0000, quantity: 1}
examples:
  - input: {email: Two of A-0007 please., zip: '10115'}
    output: {sku: A-0007, quantity: 2}
tests:
  - name: every kind of reply
    now: 2026-10-01T09:00:00Z
    input: {email: 40 x A-1192, zip: '01067'}
    context: {max_quantity: 100}
    judge: true
    replies:
      - answer: {sku: A-1129, quantity: 40}
        findings: {sku-in-stock: [Sold out.]}
      - text: ''
      - cut_off: '{"sku": "A-'
      - judge: []
      - refusal: I cannot help with that.
      - error: the service is down
    expect:
      outcome: failed
      attempts: 2
      model_calls: 6
      failed: []
      output: {sku: A-1192}
      that: [output.quantity == 40]
  - input_file: order.json
---
