prompt: ${input}
output:
  fields:
    team: {enum: [sales, support]}
    due?: date
    costs?: {items: number}
    paid?: boolean
    summary: string
