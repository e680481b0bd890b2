providers:
  vllm: {context_tokens: 8192}
  ollama: {context_tokens: 8k}
