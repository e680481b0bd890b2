-- A made-up shop.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT NOT NULL);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers,
  placed_on TEXT NOT NULL, -- YYYY-MM-DD
  total_cents INTEGER NOT NULL
);

INSERT INTO customers VALUES (1, 'Alder Office', 'Leeds'), (2, 'Birch Cafe', 'Ghent'), (3, 'Cedar Books', 'Leeds');
INSERT INTO orders VALUES
  (1, 1, '2026-09-02', 124050),
  (2, 2, '2026-09-15', 8900),
  (3, 1, '2026-10-01', 3000),
  (4, 3, '2026-10-07', 45525);
