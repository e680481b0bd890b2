webhooks:
  - {url: shop.example/hooks, secret_env: HOOK_SECRET}
  - {url: "https://shop.example/a"}
  - {url: "https://shop.example/a", secret_env: HOOK_SECRET, intents: []}
  - {url: "https://shop.example/b", secret_env: whsec_madeUpSecret}
  - {url: "https://shop.example/c", secret: whsec_bWFkZS11cA==}
  - https://shop.example/d
