prompt: | Extract the order.
