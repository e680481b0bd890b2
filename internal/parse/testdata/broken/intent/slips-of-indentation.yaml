prompt: Extract the order.
output:
  fields:
    sku: string
   quantity: int
rules:
  - rule: output.paid
      mesage: It must be paid.
   - rule: output.quantity > 0
     message: Order one.
 cache: soon
