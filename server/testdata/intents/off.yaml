prompt: Say hello.
disabled: true
