prompt: *Only* list the products.
