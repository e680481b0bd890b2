prompt: Summarise this text. ${input}
