prices:
  ollama/qwen: {input: 1}
