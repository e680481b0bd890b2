input:
  fields:
    id: {type: integer, description: The carrier's number.}
    speed: {enum: [standard, express]}
    due: date
    insured: boolean
    to:
      fields:
        city: string
        floor?: integer
    tags: {items: string}
    label?: file
context:
  fields:
    limit: number
prompt: Sum up this shipment.
