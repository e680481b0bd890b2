prompt: Write a reply.
include: [_house.yaml]
rules:
  - each: [banned]
    rule: '!output.mentions(item)'
    message: Do not write ${item}.
