providers:
  vllm: {base_url: 'http://me:made-up@127.0.0.1/v1'}
