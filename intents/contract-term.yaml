# yaml-language-server: $schema=../spec/intent.schema.json
description: Find the day on which a contract ends, with the sentence that says so.

# The cheap model answers first. Only an answer that fails a rule goes to the strong one, with the findings.
# Put your own two here, or their aliases from intentd.yaml. `--model` replaces both.
model: openai/gpt-6-luna
escalate: openai/gpt-6.2-sol

input:
  fields:
    contract: string

prompt: |
  On which day does this contract end? Copy the sentence that says so, word for word.

  ${input.contract}

output:
  fields:
    sentence: string
    ends: date

rules:
  - name: sentence-is-verbatim
    rule: input.contract.quotes(output.sentence)
    message: The contract does not have that sentence. Copy it exactly.

  - name: day-is-in-the-sentence
    rule: output.sentence.mentions(output.ends)
    message: That sentence does not name the day ${output.ends}. Check both.

tests:
  - name: a reworded sentence and a wrong day are repaired
    input: {contract: The lease starts on 1 April 2026. It runs until 31 March 2029.}
    replies:
      - answer: {sentence: It lasts until 31 March 2029., ends: 2026-04-01}
      - answer: {sentence: It runs until 31 March 2029., ends: 2029-03-31}
    expect:
      output: {ends: 2029-03-31}
      failed: [sentence-is-verbatim, day-is-in-the-sentence]
