description: Orders
prompt: Find the café.
