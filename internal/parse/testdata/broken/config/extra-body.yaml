providers:
  openai:
    extra_body: '{"top_k": 40}'
  ollama:
    extra_body:
      truncate: true
      max_tokens: 100
      options: {seed: 1, num_ctx: 8192}
      upstream: {api_key: sk-live-0123456789}
  gemini:
    extra_body: {generationConfig: null}
