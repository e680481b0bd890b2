# yaml-language-server: $schema=../spec/intent.schema.json
description: Find the clauses of a contract of any length, each with its quote and its place.

input:
  fields:
    text: string

# The parts are read at the same time, and one with a bad quote is repaired alone.
# They overlap, so that a sentence which one cuts off is whole in the next.
steps:
  - name: parts
    each: input.text.chunks(8000, 1000)
    run: find-clauses
    input: {text: '${item.text}'}

output:
  fields:
    clauses:
      from: |
        steps.parts.map(part, part.clauses).flatten().distinct()
          .map(clause, {"topic": clause.topic, "quote": clause.quote, "at": input.text.locate(clause.quote)})

tests:
  - name: a clause that two parts share is given once, with its page
    input: {text: "Terms of sale.\fInvoices are due within 30 days. Liability is capped at the price."}
    steps:
      parts:
        - clauses: [{topic: payment, quote: Invoices are due within 30 days.}]
        - clauses:
            - {topic: payment, quote: Invoices are due within 30 days.}
            - {topic: liability, quote: Liability is capped at the price.}
    expect:
      output:
        clauses:
          - {topic: payment, at: {start: 15, end: 47, page: 2}}
          - {topic: liability}
