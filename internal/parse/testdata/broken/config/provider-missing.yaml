models:
  default: qwen
