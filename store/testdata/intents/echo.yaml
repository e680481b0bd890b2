input:
  fields: {email: string}
prompt: "Repeat: ${input.email}"
