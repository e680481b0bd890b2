prompt: Extract the order.
params: {temperature: 7}
