prompt: |
  Extract the order.
Note: be brief.
