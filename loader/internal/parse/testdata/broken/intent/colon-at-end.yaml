prompt: Summarise this:
