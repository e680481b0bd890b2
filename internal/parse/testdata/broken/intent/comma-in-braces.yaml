prompt: Extract the order.
output:
  fields:
    team: {type: string, description: support, billing or other}
