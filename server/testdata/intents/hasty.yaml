prompt: Say hello.
limits: {time: 1ms}
