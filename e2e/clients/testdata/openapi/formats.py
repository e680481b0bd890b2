"""Values for the formats that are intentd's own."""

import schemathesis
from hypothesis import strategies

for name, values in {
    "call-id": ["33vgaczq5j0w8gkx2v7t9c4d6e1f0a3z"],
    "data-url": ["data:image/png;base64,iVBOR/8="],
    "go-duration": ["8s", "1m30s"],
    "since": ["7d", "90m", "2026-11-15", "2026-11-15T09:00:00Z"],
}.items():
    schemathesis.openapi.format(name, strategies.sampled_from(values))
