{quantity: 1,000}
