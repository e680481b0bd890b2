prompt: Extract the order.
colour: blue
