prompt:
  Read this email with care.
  Email: ${input}
