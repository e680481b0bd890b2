prompt: Extract the order.
adjust:
  - set: {team: ${output.team.trim()}}
