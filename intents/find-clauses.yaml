# yaml-language-server: $schema=../spec/intent.schema.json
description: Quote the clauses on payment, liability and termination in a part of a contract.

input:
  fields:
    text: string

prompt: |
  This is a part of a contract. Quote each sentence that sets a term of payment, liability or termination, word for word.
  Leave out a sentence that is cut off at either end. There may be none.

  ${input.text}

output:
  fields:
    clauses:
      items:
        fields:
          topic: {enum: [payment, liability, termination]}
          quote: string

rules:
  - name: quoted
    each: output.clauses
    rule: input.text.quotes(item.quote)
    message: Clause ${index + 1} is not in the text. Copy it exactly, or remove it.

tests:
  - name: a reworded clause is repaired
    input: {text: Either party may end this agreement on 30 days' notice.}
    replies:
      - answer: {clauses: [{topic: termination, quote: Each party may end it on 30 days' notice.}]}
      - answer: {clauses: [{topic: termination, quote: Either party may end this agreement on 30 days' notice.}]}
    expect: {attempts: 2, failed: [quoted]}
