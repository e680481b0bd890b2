prompt: Extract the order.
output:
	fields:
		sku: str
rules:
	- rule: output.paid
	  mesage: It must be paid.
