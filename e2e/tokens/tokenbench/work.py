"""The rows that the trained model is asked about."""

import csv
import itertools
import json
import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .jobs import Job

SPLITS = ("tune", "report")


def invoice(size: int, seed: int) -> Job:
    """Make up an invoice whose figures add up."""
    chance = random.Random(f"{size} {seed}")
    kinds = itertools.product(
        ("steel", "brass", "copper", "nylon", "rubber", "oak", "glass", "zinc"),
        ("bolt", "hinge", "washer", "bracket", "pipe", "valve", "handle", "panel", "clamp", "spring"),
        range(10, 100, 2),
    )
    lines, printed, total = [], [], 0
    for material, thing, width in chance.sample(list(kinds), size):
        description, quantity, cents = f"{material} {thing} {width} mm", chance.randint(1, 12), chance.randint(100, 9999)
        lines.append({"description": description, "quantity": quantity, "unit_price": cents / 100, "amount": quantity * cents / 100})
        printed.append(f"{description} | {quantity} | {cents / 100:.2f} | {quantity * cents / 100:.2f}")
        total += quantity * cents
    number = f"R-{chance.randint(1000, 9999)}"
    # A small model takes a total at the foot for one more line, with every tool.
    text = "\n".join([f"Invoice {number}, total {total / 100:.2f}", "Description | Quantity | Unit price | Amount", *printed])
    return Job("invoice", {"text": text}, {"number": number, "lines": lines, "total": total / 100})


def corpus(name: str) -> Path:
    if "INTENTD_CORPUS" not in os.environ:
        raise SystemExit(f"Set INTENTD_CORPUS to the folder that holds {name}.")
    return Path(os.environ["INTENTD_CORPUS"], name)


def receipts() -> list[Job]:
    with corpus("receipts.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    # The company is not scored: its label is often spelt differently from the scan.
    return [Job("receipt", {"text": row["text"]}, {"date": row["expect.date"], "total": row["expect.total"]}) for row in rows]


def questions() -> list[Job]:
    with corpus("banking77.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    categories = sorted({row["category"] for row in rows})
    return [Job("banking", {"text": row["text"], "categories": categories}, {"category": row["category"]}) for row in rows]


@dataclass(frozen=True)
class Work:
    jobs: Callable[[], list[Job]]
    reply_tokens: int
    """Where the server cuts off a model that rambles: well above an indented right answer."""

    def rows(self, split: str) -> list[Job]:
        """Return the split's half of the jobs, always in the same shuffled order."""
        jobs = self.jobs()
        random.Random(0).shuffle(jobs)
        return jobs[SPLITS.index(split) :: len(SPLITS)]


WORK = {
    "receipts": Work(receipts, 300),
    "banking": Work(questions, 300),
    "invoices-20": Work(lambda: [invoice(20, seed) for seed in range(200)], 1500),
    "invoices-50": Work(lambda: [invoice(50, seed) for seed in range(200)], 3500),
}
