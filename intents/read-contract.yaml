# yaml-language-server: $schema=../spec/intent.schema.json
description: Find the clauses of a contract of any length, each with its quote and its place.

input:
  fields:
    text: string

let:
  # The parts overlap, so that a sentence which one cuts off is whole in the next.
  parts: input.text.chunks(8000, 1000)

# They are read at the same time, and one with a bad quote is repaired alone.
steps:
  - name: parts
    each: parts
    run: find-clauses
    input: {text: '${item.text}'}

output:
  fields:
    clauses:
      # A quote is looked for from the start of its part, since an earlier page may have the same words.
      from: |
        steps.parts.transformList(i, part, part.clauses.map(clause,
          {"topic": clause.topic, "quote": clause.quote, "at": input.text.locate(clause.quote, parts[i].start)}
        )).flatten().distinct()

rules:
  - name: placed
    each: output.clauses
    rule: has(item.at)
    message: Clause ${index + 1} begins or ends inside a word or a number of the whole text.
    on_fail: review

tests:
  - name: a clause is given once, with its page
    input: {text: "Terms of sale.\fInvoices are due within 30 days. Liability is capped at the price."}
    steps:
      parts:
        - clauses:
            - {topic: payment, quote: Invoices are due within 30 days.}
            - {topic: payment, quote: Invoices are due within 30 days.}
            - {topic: liability, quote: Liability is capped at the price.}
    expect:
      output:
        clauses:
          - {topic: payment, at: {start: 15, end: 47, page: 2}}
          - {topic: liability}

  - name: a quote from a part that begins inside a number is held
    input: {text: 1 200 euros are due each month.}
    steps:
      parts: [{clauses: [{topic: payment, quote: 200 euros are due each month.}]}]
    expect: {outcome: review, failed: [placed]}
