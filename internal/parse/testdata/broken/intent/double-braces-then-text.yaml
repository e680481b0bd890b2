prompt: {{ input.email }} in one line
