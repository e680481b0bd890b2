validators: [sku-in-stock]
