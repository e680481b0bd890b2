prompt: Say hello.
validators: [database]
