tokens: {checkout: made-up-secret}
