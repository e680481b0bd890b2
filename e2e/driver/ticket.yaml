input:
  fields: {customer: string, plan: string, subject: string, body: string}
system: You triage support tickets. Classify the ticket and summarise it in one sentence.
prompt: |-
  Customer: ${input.customer}
  Plan: ${input.plan}
  Subject: ${input.subject}

  ${input.body}
output: {$ref: output.schema.json}
# The schema holds these two as well. They are rules here because they are rules for every peer.
rules:
  - rule: output.category in ["billing", "bug", "account", "feature", "other"]
    message: category is not an allowed value
  - rule: output.confidence >= 0 && output.confidence <= 1
    message: confidence must be between 0 and 1
limits: {attempts: 2}
