description: Sum up a message, and quote the words that matter most.

input:
  fields:
    message: string

prompt: |
  Sum up this message in one sentence. Quote the words that matter most.

  ${input.message}

output:
  fields:
    summary: string
    quote: string

# When a rule fails, its message goes back to the model, which tries again.
rules:
  - name: real-quote
    rule: input.message.quotes(output.quote)
    message: The message does not say "${output.quote}". Copy the words exactly.
