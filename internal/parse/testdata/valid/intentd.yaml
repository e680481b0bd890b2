intents: intents
providers:
  local: {kind: openai, base_url: "http://127.0.0.1:8080/v1", api_key_env: LOCAL_KEY, max_concurrent: 8, requests_per_minute: 60}
  ollama: {max_concurrent: 1, context_tokens: 16384}
  openrouter:
    schema_mode: json
    headers_env: {X-Team: TEAM_NAME}
    extra_body: {top_k: 40, provider: {order: [groq], allow_fallbacks: false}}
models:
  default: [anthropic/claude-haiku-5-5, fast]
  fast: local/qwen
prices: {anthropic/claude-haiku-5-5: {input: 1.0, output: 5.0, cached_input: 0.1, cache_write: 2.0}}
judge: {mode: on_request, model: default}
limits: {attempts: 3}
ceilings: {model_calls: 20}
timezone: Europe/Berlin
app_validators: [sku-in-stock, known-contact]
cache: {max_size: 64MiB, redis_url_env: REDIS_URL}
validators:
  vat-number: {url: "http://127.0.0.1:9000/vat", token_env: VAT_TOKEN, timeout: 2s}
tokens:
  - {name: checkout, token_env: CHECKOUT_TOKEN, intents: [orders/**, refund], budget: {usd: 50, per: day}}
  - {name: desk, token_file: secrets/desk, intents: orders/*, may: [review, operate]}
webhooks:
  - {url: "https://shop.example/hooks", secret_env: HOOK_SECRET, intents: orders/*}
