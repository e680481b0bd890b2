tokens:
  - made-up-secret
  - {name: checkout, token: made-up-secret}
  - {name: desk, token_env: made-up-secret}
