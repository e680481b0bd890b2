"""The comparison is fair only if every tool gets the same task, and the sums are right."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from tokenizers import CompiledTokenizer

from tokenbench import scripted, tools, trained, work
from tokenbench.jobs import Job, Json
from tokenbench.proxy import Exchange, Proxy, serving

INVOICE = work.invoice(20, 0)
RECEIPT = Job("receipt", {"text": "Alder Cafe\n05 MAR 18\nTOTAL 7.80\nCASH 1,000.00"}, {"date": "2018-03-05", "total": 7.8})
QUESTION = Job("banking", {"text": "Where is my card?", "categories": ["card_arrival", "top_up"]}, {"category": "card_arrival"})
RIGHT_RECEIPT = {"company": "ALDER CAFE", **RECEIPT.expected}


@pytest.fixture(scope="module")
def proxy() -> Iterator[Proxy]:
    with serving() as server:
        yield server


@pytest.fixture(scope="module")
def tokenizer() -> CompiledTokenizer:
    return scripted.load_tokenizer()


@dataclass(frozen=True)
class Case:
    job: Job
    answer: Json
    verdict: str
    problems: int = 0


CASES = {
    "right invoice": Case(INVOICE, INVOICE.expected, "right"),
    "every invoice rule": Case(INVOICE, scripted.with_slips(INVOICE.expected, [(0, "amount", 1), (1, "description", 1)]), "failed", 3),
    "right receipt": Case(RECEIPT, RIGHT_RECEIPT, "right"),
    "every receipt rule": Case(RECEIPT, {"company": "Birch", "date": "2005-03-18", "total": 78.0}, "failed", 3),
    "large receipt": Case(RECEIPT, RIGHT_RECEIPT | {"total": 1000}, "held"),
    "wrong category": Case(QUESTION, {"category": "top_up"}, "wrong but passed"),
    "unknown category": Case(QUESTION, {"category": "weather"}, "failed"),
}


@pytest.mark.parametrize("tool", tools.TOOLS)
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_tool_has_the_same_prompt_rules_and_attempts(case: Case, tool: str, proxy: Proxy, tokenizer: CompiledTokenizer) -> None:
    with proxy.record(scripted.ScriptedModel([case.answer] * 9, tokenizer)) as exchanges:
        result = tools.call(tool, proxy.url, case.job)

    assert trained.verdict(case.job, result) == case.verdict
    if tool in tools.OURS:  # `intentd eval` agrees with the benchmark and the server
        counted = {measure: sum(getattr(exchange, measure) for exchange in exchanges) for measure in ("input_tokens", "output_tokens")}
        assert result.figures == {"verdict": case.verdict, **counted}
    assert len(exchanges) == (3 if case.verdict == "failed" else 1)
    system, *_, user = exchanges[0].request["messages"]
    assert system["content"].startswith(case.job.system())
    assert user["content"] == case.job.prompt()
    if case.problems:
        problems = case.job.problems(case.job.schema().model_validate(case.answer)).splitlines()
        assert len(problems) == case.problems
        for problem in problems:
            assert re.sub(r"^\S+: ", "", problem) in exchanges[1].request["messages"][-1]["content"]


def test_no_row_is_in_both_splits() -> None:
    tune, report = ({job.input["text"] for job in work.WORK["invoices-20"].rows(split)} for split in work.SPLITS)
    assert len(tune) == len(report) == 100
    assert not tune & report


def test_a_run_goes_on_where_it_stopped(tmp_path: Path, proxy: Proxy, tokenizer: CompiledTokenizer) -> None:
    totals = iter([7.8, 1000])

    def model(_: int, request: Json, turn: int) -> Exchange:
        response = scripted.ScriptedModel([RIGHT_RECEIPT | {"total": next(totals)}], tokenizer)(request, turn).response
        return Exchange(request, response, seconds=3, cpu_seconds=2)

    for rows in 1, 2:
        run = trained.Run(tmp_path, {"cafe": work.Work(lambda: [RECEIPT] * 4, 100)}, "tune", rows, ["intentd"])
        run.resume(proxy, model)

    figures = json.loads(run.path("cafe", 0, "intentd").with_name("eval.json").read_bytes())
    assert (figures["rows"], figures["right"], figures["held"]) == (2, 1, 1)
    row = run.report().splitlines()[-1]
    assert row.startswith("| cafe | intentd | 2 | 1 (9%–91%) | 0 (0%–66%) | 1 (9%–91%) | 0 (0%–66%) |")
    assert row.endswith("| 4.0 (2.0–∞) | 6.0 (3.0–∞) |")
