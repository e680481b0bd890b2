providers:
  openai:
    headers_env: "X-Gateway-Key: gw-0123456789"
