# The clients are generated before this edit, and the service runs after it.
prompt: ${input}
output:
  fields:
    team: {enum: [sales, support, legal]}
    due?: string
    summary?: {type: [string, number]}
    urgent: boolean
