prompt: Find order #12 in this email.
