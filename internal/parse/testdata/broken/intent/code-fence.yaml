```yaml
prompt: Extract the order.
```
