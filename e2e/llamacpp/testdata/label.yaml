description: A root that is one word.
prompt: Is this text friendly? ${input}
output: {enum: [friendly, unfriendly, unsure]}
rules:
  - name: decided
    rule: output != "unsure"
    message: Decide one way or the other.
