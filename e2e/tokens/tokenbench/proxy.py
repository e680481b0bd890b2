"""The server that every tool talks to. It hands each request to a model and records the exchange."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer

from .jobs import Json


@dataclass(frozen=True)
class Exchange:
    request: Json
    response: Json
    seconds: float
    status: int = 200
    cpu_seconds: float = 0

    @property
    def input_tokens(self) -> int:
        return int(self.response["usage"]["prompt_tokens"]) if self.status == 200 else 0

    @property
    def output_tokens(self) -> int:
        return int(self.response["usage"]["completion_tokens"]) if self.status == 200 else 0


Model = Callable[[Json, int], Exchange]
"""Answers a Chat Completions request, given how many came before it in the same call."""


@dataclass
class Recording:
    model: Model
    exchanges: list[Exchange] = field(default_factory=list)
    fault: Exception | None = None


class Proxy(HTTPServer):
    recording: Recording

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/v1"

    @contextmanager
    def record(self, model: Model) -> Iterator[list[Exchange]]:
        """Collect the exchanges of one call. A fault of the benchmark is raised, so that no tool is blamed for it."""
        self.recording = Recording(model)
        try:
            yield self.recording.exchanges
        finally:
            if self.recording.fault:
                raise self.recording.fault


class Handler(BaseHTTPRequestHandler):
    server: Proxy

    def do_POST(self) -> None:
        recording = self.server.recording
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            exchange = recording.model(request, len(recording.exchanges))
        except Exception as fault:
            recording.fault = fault
            self.send_error(400)
            return
        recording.exchanges.append(exchange)
        body = json.dumps(exchange.response).encode()
        self.send_response(exchange.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving() -> Iterator[Proxy]:
    with Proxy(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
