# yaml-language-server: $schema=../spec/intent.schema.json
description: Turn a customer's email into an order line.

input:
  fields:
    email: string

# Facts from your app. The checks see them; no model does.
context:
  fields:
    max_quantity: integer

system: You work on the order desk.
prompt: |
  Extract the purchase request from this email. Today is ${today}.

  ${input.email}

output:
  fields:
    contact: {type: string, description: The name of the person who is ordering.}
    sku: {type: string, pattern: '^A-\d{4}$'}
    quantity: {type: integer, minimum: 1}
    deliver_by?: date

let:
  large: output.quantity > context.max_quantity

rules:
  - name: sku-in-email
    rule: input.email.mentions(output.sku)
    message: The email does not mention ${output.sku}. Copy the SKU exactly as written.

  # The email itself may hold a past date, so a second failure goes to a person.
  - name: not-in-the-past
    when: has(output.deliver_by)
    rule: output.deliver_by >= today
    message: deliver_by is ${output.deliver_by}, which is in the past. Check it against the email.
    on_fail: retry_then_review

  - name: within-limit
    rule: '!large'
    message: More than ${context.max_quantity} needs a person's approval.
    on_fail: review

judge:
  mode: on_request
  criteria: The SKU and the quantity are the ones asked for, not ones merely mentioned.

limits: {attempts: 3, model_calls: 6, time: 60s}

examples:
  - input: {email: "Two of A-0007 please. Sam"}
    output: {contact: Sam, sku: A-0007, quantity: 2}

tests:
  - name: swapped digits are repaired
    now: 2026-10-01T09:00:00Z
    input: {email: "40 x A-1192 by 15 November. Dana"}
    context: {max_quantity: 100}
    replies:
      - answer: {contact: Dana, sku: A-1129, quantity: 40, deliver_by: 2026-11-15}
      - answer: {contact: Dana, sku: A-1192, quantity: 40, deliver_by: 2026-11-15}
    expect:
      attempts: 2
      model_calls: 2
      failed: [sku-in-email]
      output: {sku: A-1192, quantity: 40}

  # Both SKUs are in this email, so no rule can tell which one is meant.
  - name: the judge catches what no rule can
    input: {email: "Last time you sent A-1129 by mistake. We need 40 x A-1192. Dana"}
    context: {max_quantity: 100}
    judge: true
    replies:
      - answer: {contact: Dana, sku: A-1129, quantity: 40}
      - judge: [A-1129 is the wrong delivery from last time. The email asks for A-1192.]
      - answer: {contact: Dana, sku: A-1192, quantity: 40}
      - judge: []
    expect:
      attempts: 2
      model_calls: 4
      failed: [judge]
      output: {sku: A-1192}
      that:
        - result.judged
        - result.issues.size() == 1 && result.issues[0].source == "judge" && result.issues[0].attempt == 1
        - result.usage.input_tokens > result.attempts.map(a, a.usage.input_tokens).sum()

  - name: a large order waits for a person
    input: {email: "5000 x A-1192 please. Dana"}
    context: {max_quantity: 100}
    replies:
      - answer: {contact: Dana, sku: A-1192, quantity: 5000}
    expect:
      outcome: review
      failed: [within-limit]

  - name: a past date that the email really gives waits for a person
    now: 2026-10-01T09:00:00Z
    input: {email: "3 x A-1192 by 1 September 2026. Dana"}
    context: {max_quantity: 100}
    replies:
      - answer: {contact: Dana, sku: A-1192, quantity: 3, deliver_by: 2026-09-01}
      - answer: {contact: Dana, sku: A-1192, quantity: 3, deliver_by: 2026-09-01}
    expect:
      outcome: review
      attempts: 2
      failed: [not-in-the-past]
