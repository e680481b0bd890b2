"""Runs a server program on loopback, and posts to it."""

import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import httpx

PATIENCE = 7200
"""Seconds to wait for a reply. No tool should fail because the machine is slow."""

client = httpx.Client(timeout=PATIENCE, trust_env=False, headers={"Connection": "close"})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: Sequence[str | Path], health_url: str, env: dict[str, str]) -> Iterator[int]:
    """Yield the id of the process once it is healthy, and end it afterwards."""
    with TemporaryFile("w+") as log, subprocess.Popen(command, env=env, stdout=log, stderr=log) as process:
        try:
            while not answers(health_url):
                if process.poll() is not None:
                    log.seek(0)
                    raise SystemExit(f"{command[0]} did not start:\n{log.read()}")
                time.sleep(0.05)
            yield process.pid
        finally:
            process.kill()


def answers(url: str) -> bool:
    with suppress(httpx.ConnectError):
        return client.get(url).is_success
    return False
