description: Read an order.
input:
  fields:
    email: string
    received?: date-time
context:
  fields: {tenant_id: integer}
prompt: Read the order in ${input}
output:
  fields:
    status: {enum: [new, on hold, on-hold], description: "Where the order\nstands."}
    deliver_by?: date
    note: {type: [string, "null"]}
    lines:
      items:
        fields: {sku: string, price: number, gift: boolean}
    totals: {type: object, additionalProperties: {type: [number, "null"]}}
    either: {type: [string, number]}
    odd: {fields: {"a,b": string}}
    2nd: string
    名前: string
