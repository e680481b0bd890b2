prompt: Extract the order.
validators: - sku-in-stock
