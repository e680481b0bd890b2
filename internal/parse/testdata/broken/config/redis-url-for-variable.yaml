cache:
  redis_url_env: redis://:made-up@127.0.0.1:6379
