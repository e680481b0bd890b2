Extract the order.
