tokens:
  - name: checkout
  - {name: checkout, token_env: A, may: [reveiw]}
  - {name: order desk, token_env: B, intents: []}
  - {name: both, token_env: C, token_file: c}
  - {name: weekly, token_env: D, budget: {usd: 5, per: weekly}}
  - {name: endless, token_env: E, budget: {usd: 5}}
  - name: scopes
    token_env: F
    intents:
      - "*/orders"
      - orders/
      - refund.yaml
      - orders/*, refund
