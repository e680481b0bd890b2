prompt: Which team should read this message?
output:
  fields:
    team: {enum: [support, billing]}
