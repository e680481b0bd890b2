# yaml-language-server: $schema=../spec/intent.schema.json
description: Sort a document, and then read it as its kind calls for.

input:
  fields:
    text: {type: string, minLength: 1}

steps:
  - name: sorted
    run: classify-document
    input: {text: '${input.text.chunks(4000)[0].text}'} # the start is enough to tell
  - name: invoice
    when: steps.sorted.kind == "invoice"
    run: invoice
  - name: contract
    when: steps.sorted.kind == "contract"
    run: read-contract

output:
  fields:
    kind: {from: steps.sorted.kind}
    invoice?: {from: steps.invoice}
    clauses?: {from: steps.contract.clauses}

rules:
  - name: known-kind
    rule: output.kind != "other"
    message: This is neither an invoice nor a contract, so a person has to file it.
    on_fail: review

tests:
  - name: a contract is read for its clauses
    input: {text: Invoices are due within 30 days.}
    steps:
      sorted: {kind: contract}
      contract: {clauses: [{topic: payment, quote: Invoices are due within 30 days., at: {start: 0, end: 32, page: 1}}]}
    expect:
      output: {kind: contract}
      that: ['size(output.clauses) == 1', '!has(output.invoice)']

  - name: anything else goes to a person
    input: {text: See you at the summer party!}
    steps: {sorted: {kind: other}}
    expect: {outcome: review, failed: [known-kind]}
