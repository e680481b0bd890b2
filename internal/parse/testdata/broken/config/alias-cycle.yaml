models:
  default: fast
  fast: [ollama/qwen, default]
