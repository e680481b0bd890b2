# The clients are generated before this edit, and the service runs after it.
prompt: ${input}
output:
  fields:
    team: {enum: [sales, support, legal, 7]}
    due?: string
    costs?: {items: string}
    paid?: integer
    summary?: {type: [string, number]}
    urgent: boolean
