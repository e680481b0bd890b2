prompt: Extract the order.
base_url: http://127.0.0.1:8080
