prompt: Extract the order.
output: {type: string, pattern: "\bA1\b"}
