providers:
  openai: {api_key_env: sk-made-up-0123
