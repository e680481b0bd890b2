prompt: Say hello.
limits: {model_calls: 1}
