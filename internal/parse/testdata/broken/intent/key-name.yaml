prompt: Extract the order.
name: orders
