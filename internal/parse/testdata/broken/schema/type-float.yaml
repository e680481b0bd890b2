fields:
  price: float
