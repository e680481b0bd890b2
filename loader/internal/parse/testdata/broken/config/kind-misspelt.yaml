providers:
  local: {kind: opnai}
