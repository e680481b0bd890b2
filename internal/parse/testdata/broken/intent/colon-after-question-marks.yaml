prompt: Extract the order.
fallback: {a: Why?, b: Who?}
system: Note: be brief
