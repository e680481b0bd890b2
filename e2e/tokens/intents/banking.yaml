description: Put a bank customer's question in one of the categories that come with it.

input:
  fields:
    text: string
    categories: {items: string}

system: You sort the questions of a bank's customers.
prompt: |
  The categories are: ${input.categories}

  Give the category of this question: ${input.text}

output:
  fields:
    category: {enum: '${input.categories}'}

limits: {attempts: 3, time: 2h}
