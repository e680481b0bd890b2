prompt: {{ input.email }}
