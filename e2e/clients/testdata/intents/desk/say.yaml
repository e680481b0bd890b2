stream: true
prompt: ${input}
