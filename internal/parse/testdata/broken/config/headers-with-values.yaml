providers:
  openai:
    headers: {X-Gateway-Key: gw-0123456789}
