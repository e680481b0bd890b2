"""Runs rows on a trained model, keeps each call in a file, and sums the files up."""

import itertools
import json
import math
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from . import markdown, tools
from .jobs import Job, Json
from .proxy import Exchange, Proxy
from .work import Work

VERDICTS = ("right", "wrong but passed", "held", "failed")
MEASURES = {"input_tokens": "Input tokens", "output_tokens": "Output tokens", "cpu_seconds": "CPU seconds", "seconds": "Wall seconds"}


def verdict(job: Job, result: tools.Result) -> str:
    if result.outcome == "passed":
        return "right" if result.answer and job.is_right(result.answer) else "wrong but passed"
    return "held" if result.outcome == "review" else "failed"


@dataclass(frozen=True)
class Run:
    folder: Path
    work: dict[str, Work]
    split: str
    rows: int
    tools: Sequence[str]

    def path(self, work: str, row: int, tool: str) -> Path:
        return self.folder / self.split / work / tool.replace(":", "-") / f"{row:03}.json"

    def resume(self, proxy: Proxy, model: Callable[[int, Json, int], Exchange]) -> None:
        """Make the calls that have no file yet, a row at a time, so that a run that is stopped is still even."""
        jobs = {name: work.rows(self.split) for name, work in self.work.items()}
        for row, name, tool in itertools.product(range(self.rows), jobs, self.tools):
            path = self.path(name, row, tool)
            if row < len(jobs[name]) and not path.exists():
                with proxy.record(partial(model, self.work[name].reply_tokens)) as exchanges:
                    result = tools.call(tool, proxy.url, jobs[name][row], path.parent)
                save(path, jobs[name][row], result, exchanges)

    def report(self) -> str:
        lines = []
        for name in self.work:
            # Only rows that every tool has finished can be compared.
            rows = [row for row in range(self.rows) if all(self.path(name, row, tool).exists() for tool in self.tools)]
            for tool in self.tools if rows else []:
                calls = [json.loads(self.path(name, row, tool).read_bytes()) for row in rows]
                shares = [share(sum(call["verdict"] == kind for call in calls), len(calls)) for kind in VERDICTS]
                lines.append([name, tool, str(len(calls)), *shares, *(per_right_answer(calls, measure) for measure in MEASURES)])
        head = ["Work", "Tool", "Rows", *map(str.capitalize, VERDICTS), *MEASURES.values()]
        note = f"`{self.split}` rows. Tokens and seconds are those of all rows, per right answer. In brackets: 95% intervals."
        return f"{note}\n\n{markdown.table(head, lines)}"


def save(path: Path, job: Job, result: tools.Result, exchanges: list[Exchange]) -> None:
    call = {
        "verdict": verdict(job, result),
        **{measure: sum(getattr(exchange, measure) for exchange in exchanges) for measure in MEASURES},
        **result.figures,
        "expected": job.expected,
        "result": asdict(result),
        "exchanges": [asdict(exchange) for exchange in exchanges],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps(call, indent=1))
    unfinished.rename(path)
    print(f"{path}: {call['verdict']}", file=sys.stderr)


def share(count: int, rows: int) -> str:
    """Give the count with Wilson's interval of its share."""
    z = 1.96
    middle, half = count + z * z / 2, z * math.sqrt(count * (rows - count) / rows + z * z / 4)
    return f"{count} ({max(middle - half, 0) / (rows + z * z):.0%}–{(middle + half) / (rows + z * z):.0%})"


def per_right_answer(calls: list[Json], measure: str) -> str:
    """Give the measure with a bootstrap interval. With no right answer, give what a row cost instead."""

    def ratio(sample: list[Json]) -> float:
        right = sum(call["verdict"] == "right" for call in sample)
        return sum(call[measure] for call in sample) / right if right else math.inf

    def written(figure: float) -> str:
        return f"{figure:,.{1 if 'seconds' in measure else 0}f}".replace("inf", "∞")

    if ratio(calls) == math.inf:
        return f"∞; {written(sum(call[measure] for call in calls) / len(calls))} a row"
    chance = random.Random(0)
    ratios = sorted(ratio(chance.choices(calls, k=len(calls))) for _ in range(1000))
    return f"{written(ratio(calls))} ({written(ratios[25])}–{written(ratios[-26])})"
