prompt: Read this email
  and then answer: who wrote it?
limits: {attempts: 0}
