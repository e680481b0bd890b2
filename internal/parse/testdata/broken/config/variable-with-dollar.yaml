providers:
  openai:
    api_key_env: ${MY_KEY}
