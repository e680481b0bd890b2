prompt: Say hello.
confidential_key: 1
