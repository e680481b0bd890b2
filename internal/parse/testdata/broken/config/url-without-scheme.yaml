providers:
  ollama: {base_url: 'localhost:11434'}
