```yaml
prompt: Extract the order.
cache: soon
```
