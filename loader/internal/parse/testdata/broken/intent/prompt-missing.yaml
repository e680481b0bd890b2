description: Orders
