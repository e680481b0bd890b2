prompt: Process this ${input}
