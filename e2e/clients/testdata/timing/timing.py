"""Usage: timing.py WORK WAY LINES CALLS. Prints this process's CPU time and the time that passed, in ms a call."""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import httpx

from intents import Client, LinesInput

work, way, count, calls = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
url, token = os.environ["INTENTD_URL"], os.environ["INTENTD_TOKEN"]
lines = [{"sku": f"A-{n}", "quantity": n, "price": n + 0.25, "ships": f"2026-11-{n % 20 + 10}"} for n in range(count)]
sent, answered = (lines, []) if work == "input" else ([], lines)
plain = {"reply": f"<<{json.dumps({'lines': answered})}>>", "lines": sent}
typed, client = LinesInput.model_validate(plain), Client(url, token)
http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=None)


def raw_call() -> Any:
    return http.post("/v1/intents/lines/run", json={"input": plain}).json()["success"]


def raw_drafts() -> Any:
    with http.stream("POST", "/v1/intents/lines/run", json={"input": plain}, headers={"Accept": "text/event-stream"}) as response:
        return [json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:")][-1]["success"]


def client_call() -> bool:
    return client.lines(typed).success


def client_drafts() -> bool:
    return any(update.outcome == "passed" for update in client.lines.drafts(typed))


ways: dict[str, Callable[[], Any]] = {"raw": raw_drafts, "client": client_drafts} if work == "drafts" else {"raw": raw_call, "client": client_call}
ways[way]()
cpu, began = time.process_time(), time.perf_counter()
assert all(ways[way]() for _ in range(calls))
print((time.process_time() - cpu) * 1000 / calls, (time.perf_counter() - began) * 1000 / calls)
