# yaml-language-server: $schema=../../../../spec/intent.schema.json
description: Write the SQLite query that answers a question.

input:
  fields:
    schema: string
    question: string

system: You write queries for a SQLite database that you may only read.
prompt: |
  ${input.schema}

  Write one SELECT statement that answers the question below. Give its columns clear names.
  If these tables cannot answer it, or it asks for a change, give no statement and say why.
  Today is ${today}.

  Question: ${input.question}

output:
  fields:
    explanation: {type: string, description: 'One sentence on what the statement finds, or on why there is none.'}
    sql?: string

validators: [database-accepts]
