prompt: Extract the order.
ouput: string
