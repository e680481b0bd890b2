# yaml-language-server: $schema=../.intentd/intent.schema.json
description: Sort a piece of customer feedback, and quote the words that show why.

input:
  fields:
    feedback: string

prompt: |
  Is this feedback praise, a complaint or a request? Quote the words that show it.

  ${input.feedback}

output:
  fields:
    quote: string
    kind: {enum: [praise, complaint, request]}

# When a rule fails, its message goes back to the model, which tries again.
rules:
  - name: real-quote
    rule: input.feedback.quotes(output.quote)
    message: The feedback does not say "${output.quote}". Copy the words exactly.

# These replies are scripted, so the tests need no model and no key.
tests:
  - name: an invented quote is repaired
    input: {feedback: The app is fine but I wish it had a dark mode.}
    replies:
      - answer: {quote: Please add a dark mode, kind: request}
      - answer: {quote: I wish it had a dark mode, kind: request}
    expect:
      attempts: 2
      failed: [real-quote]
      output: {kind: request}
