prompt: ${input}
output:
  fields:
    team: {enum: [sales, support]}
    due?: date
    summary: string
