models:
  default: antropic/claude
