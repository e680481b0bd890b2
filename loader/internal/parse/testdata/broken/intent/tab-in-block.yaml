prompt: |
	Extract the order.
