# yaml-language-server: $schema=../spec/intent.schema.json
description: Choose the team that should read a message.

prompt: Which team should read this message?

input:
  fields:
    message: string

output:
  fields:
    intent: {type: [string, "null"], description: "support, billing or other"}
    # A confidence out of range is refused, never clamped: it shows that the model misread the task.
    confidence: {type: number, minimum: 0, maximum: 1}

adjust:
  - when: has(output.intent)
    set:
      intent: ${output.intent.trim().lower()}
    reason: Letter case and spaces carry no meaning.
  - when: '!(output.intent in ["support", "billing", "other"])'
    set: {intent: other, confidence: 0}
    reason: An unknown route goes to the general queue.

tests:
  - name: case and spaces are tidied
    input: {message: I was charged twice.}
    replies:
      - answer: {intent: " Billing ", confidence: 0.9}
    expect:
      output: {intent: billing, confidence: 0.9}
      that:
        - result.adjustments.size() == 1

  - name: an unknown route goes to the general queue
    input: {message: Are you hiring?}
    replies:
      - answer: {intent: careers, confidence: 0.8}
    expect:
      output: {intent: other, confidence: 0}
      that:
        - result.adjustments.map(a, a.path) == ["/intent", "/confidence"]

  - name: no route goes to the general queue
    input: {message: Hello?}
    replies:
      - answer: {intent: null, confidence: 0.3}
    expect:
      output: {intent: other, confidence: 0}

  - name: a broken confidence fails even when the route is unknown
    input: {message: Are you hiring?}
    replies:
      - answer: {intent: careers, confidence: 1.4}
      - answer: {intent: careers, confidence: 1.4}
      - answer: {intent: careers, confidence: 1.4}
    expect:
      outcome: failed
      failed: [schema]
