# yaml-language-server: $schema=../spec/intent.schema.json
description: Say what kind of document a text is.

input:
  fields:
    text: string

prompt: |
  What kind of document does this text begin? Choose other if you are not sure.

  ${input.text}

output:
  fields:
    kind: {enum: [invoice, contract, other]}

tests:
  - name: an invoice
    input: {text: "Invoice 2041 from Northside Paper. Total due: 36.00 EUR"}
    replies: [{answer: {kind: invoice}}]
    expect: {output: {kind: invoice}}
