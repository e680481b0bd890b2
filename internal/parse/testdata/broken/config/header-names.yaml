providers:
  openai:
    headers_env:
      X Team: TEAM
      Host: GATEWAY_HOST
      X-Key: FIRST_KEY
      x-key: SECOND_KEY
