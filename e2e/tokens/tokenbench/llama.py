"""A trained model on llama.cpp."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from . import local, weights
from .jobs import Json
from .proxy import Exchange

BUILD = "llama.cpp=9222=cpu*"
CONTEXT_TOKENS = 8192


@dataclass(frozen=True)
class Llama:
    url: str
    process: psutil.Process

    def answer(self, reply_tokens: int, request: Json, _turn: int) -> Exchange:
        settings = {"temperature": 0, "max_tokens": reply_tokens}
        started, cpu_before = time.monotonic(), self.cpu_seconds()
        response = local.client.post(f"{self.url}/v1/chat/completions", json=request | settings)
        return Exchange(request, response.json(), time.monotonic() - started, response.status_code, self.cpu_seconds() - cpu_before)

    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system


@contextmanager
def serving(server: Path | None, model: str, threads: int, cache: Path) -> Iterator[Llama]:
    port = local.free_port()
    command: list[str | Path] = [server or installed(cache), "--host", "127.0.0.1", "--port", str(port), "--offline", "--no-webui"]
    command += ["--threads", str(threads), "--ctx-size", str(CONTEXT_TOKENS), "--parallel", "1"]
    command += ["--cache-ram", "3000", "--flash-attn", "off"]  # room for each tool's last prompts; the faster setting on a CPU
    if model.endswith(".gguf"):
        command += ["--model", model]
    else:
        command += ["--model", weights.gguf_of(model, cache), "--chat-template-file", Path(__file__).with_name("chat.jinja")]
    url = f"http://127.0.0.1:{port}"
    with local.running(command, f"{url}/health", {**os.environ, "OMP_NUM_THREADS": str(threads)}) as pid:
        yield Llama(url, psutil.Process(pid))


def installed(cache: Path) -> Path:
    server = cache / "llama.cpp/bin/llama-server"
    if not server.exists():
        if not shutil.which("micromamba"):
            raise SystemExit("Install micromamba, which is needed to get llama.cpp from conda-forge.")
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", cache / "llama.cpp", "-c", "conda-forge", BUILD], check=True)
    return server
