validators:
  bare: http://127.0.0.1:9000/sku
  nowhere: {timeout: 2}
  schemeless: {url: "127.0.0.1:9000/sku"}
  password: {url: "http://app:made-up@127.0.0.1:9000/sku"}
