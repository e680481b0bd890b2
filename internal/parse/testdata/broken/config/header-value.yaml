providers:
  openai:
    headers_env:
      Authorization: Bearer sk-live-0123456789
