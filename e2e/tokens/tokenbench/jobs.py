"""The intent files as the Python libraries need them: the same prompt, schema and rules."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, create_model

Json = dict[str, Any]

INTENTS = Path(__file__).parent.parent / "intents"


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Answer(Closed):
    def problems(self, text: str) -> Iterator[str]:
        """Yield the message of each rule that fails, led by its place."""
        yield from ()

    def needs_review(self) -> bool:
        return False


def exact(number: float) -> Decimal:
    return Decimal(repr(number))


def written(number: float | Decimal) -> str:
    return f"{Decimal(str(number)).normalize():f}"


class Line(Closed):
    description: str
    quantity: int
    unit_price: float
    amount: float


class Invoice(Answer):
    number: str
    lines: list[Line]
    total: float

    def problems(self, text: str) -> Iterator[str]:
        rounding = Decimal("0.005")
        for i, line in enumerate(self.lines):
            if line.description not in text:
                yield f"lines[{i}]: The invoice does not show {line.description}. Copy it exactly."
        for i, line in enumerate(self.lines):
            if abs(line.quantity * exact(line.unit_price) - exact(line.amount)) > rounding:
                claim = f"{line.quantity} times {written(line.unit_price)} is not {written(line.amount)}"
                yield f"lines[{i}]: {claim}. Read that line again."
        added = sum((exact(line.amount) for line in self.lines), Decimal())
        if abs(added - exact(self.total)) > rounding:
            yield f"The lines come to {written(added)}, but the total is {written(self.total)}. Look for a missed or misread line."


class Receipt(Answer):
    company: str
    date: date
    total: float

    def problems(self, text: str) -> Iterator[str]:
        if self.company.encode().upper() not in text.encode().upper():
            yield f"company: The receipt does not show the name {self.company}. Copy it exactly."
        day, year, gap = f"0?{self.date.day}", self.date.year, "[-/., ]+"
        month = f"(0?{self.date.month}|{self.date.strftime('%b').upper()}[A-Z]*)"
        year_last = f"({day}{gap}{month}|{month}{gap}{day}){gap}({year}|{year % 100})"
        if not re.search(f"(^|[^0-9])({year_last}|{year}{gap}{month}{gap}{day})([^0-9]|$)", text):
            yield f"date: The receipt does not show the day {self.date}. Check the year, and the order of day and month."
        if self.total not in map(float, re.findall("[0-9]+[.][0-9]+", text.replace(",", ""))):
            yield f"total: The receipt does not show the total {written(self.total)}. Copy it as printed; do not work it out."

    def needs_review(self) -> bool:
        return self.total > 500


@dataclass(frozen=True)
class Job:
    """One call to make, and the fields that a right answer has."""

    intent: Literal["invoice", "receipt", "banking"]
    input: Json
    expected: Json

    def file(self) -> Json:
        return dict(yaml.safe_load((INTENTS / f"{self.intent}.yaml").read_bytes()))

    def attempts(self) -> int:
        return int(self.file()["limits"]["attempts"])

    def system(self) -> str:
        return str(self.file()["system"])

    def prompt(self) -> str:
        texts = {name: value if isinstance(value, str) else compact(value) for name, value in self.input.items()}
        return re.sub(r"\$\{input\.(\w+)\}", lambda field: texts[field[1]], self.file()["prompt"])

    def schema(self) -> type[Answer]:
        if self.intent == "banking":
            category: Any = Literal[*self.input["categories"]]
            return create_model("Question", __base__=Answer, category=category)
        return Invoice if self.intent == "invoice" else Receipt

    def problems(self, answer: Answer) -> str:
        return "\n".join(answer.problems(self.input["text"]))

    def is_right(self, answer: Json) -> bool:
        return all(answer[field] == value for field, value in self.expected.items())
