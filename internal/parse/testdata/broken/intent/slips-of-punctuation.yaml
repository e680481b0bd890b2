prompt: Extract the order.
// from the wiki
output
  fields:
    sku:str
    tags {items: string}
    size: {enum: [small, large}
limits:
  attempts = none
  time: 30s
cache: soon
