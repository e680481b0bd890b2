"""A scripted model, for answers that are too long for a small one. It makes the same mistakes for every tool."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from huggingface_hub import hf_hub_download
from tokenizers import CompiledTokenizer, Tokenizer

from . import markdown, tools, work
from .jobs import Json, compact
from .proxy import Exchange, Proxy

BASELINE = "instructor:json_schema"
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
SECONDS_PER_INPUT_TOKEN = 0.0002
SECONDS_PER_OUTPUT_TOKEN = 0.02

Slip = tuple[int, str, int]
"""Which of three lines is wrong, in which field, and by how much."""

# The slips in each answer before the right one.
STORIES: dict[str, list[list[Slip]]] = {
    "1 wrong, 1 repair": [[(0, "amount", 1)]],
    "3 wrong, 1 repair": [[(0, "amount", 1), (1, "amount", 1), (2, "amount", 1)]],
    "1 wrong in two fields, 2 repairs": [[(0, "amount", 1), (0, "description", 1)], [(0, "amount", 1)]],
    "3 wrong, 2 repairs": [[(0, "amount", 1), (1, "amount", 1), (2, "amount", 1)], [(2, "amount", 1)]],
    "1 wrong twice over, 2 repairs": [[(0, "amount", 1)], [(0, "amount", 2)]],
}


def with_slips(right: Json, slips: list[Slip]) -> Json:
    answer = copy.deepcopy(right)
    for which, field, size in slips:
        line = answer["lines"][len(answer["lines"]) * (6 + which) // 10]
        line[field] = line[field] + "m" * size if field == "description" else round(line[field] + size, 2)
    return answer


def changes(before: object, after: object, path: str = "") -> Iterator[Json]:
    """Yield the JSON Patch between two values of the same shape."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before:
            yield from changes(before[name], after[name], f"{path}/{name}")
    elif isinstance(before, list) and isinstance(after, list):
        for i, pair in enumerate(zip(before, after, strict=True)):
            yield from changes(*pair, path=f"{path}/{i}")
    elif before != after:
        yield {"op": "replace", "path": path, "value": after}


def load_tokenizer() -> CompiledTokenizer:
    return Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()


@dataclass(frozen=True)
class ScriptedModel:
    """Gives its answers in turn, each in the form that the request asks for, and as briefly as that form allows."""

    answers: list[Json]
    tokenizer: CompiledTokenizer

    def __call__(self, request: Json, turn: int) -> Exchange:
        message = self.reply(request, turn)
        # A schema in response_format is free, as on llama.cpp, where the model never sees it.
        read = sum(map(self.tokens, [*request["messages"], *({"content": compact(tool)} for tool in request.get("tools", []))]))
        wrote = self.tokens(message)
        response = {
            "id": f"reply-{turn}",
            "object": "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}],
            "usage": {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote},
        }
        return Exchange(request, response, read * SECONDS_PER_INPUT_TOKEN + wrote * SECONDS_PER_OUTPUT_TOKEN)

    def reply(self, request: Json, turn: int) -> Json:
        answer = self.answers[turn]
        patch = list(changes(self.answers[turn - 1], answer))
        if "tools" not in request:
            schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
            return {"role": "assistant", "content": compact({"edits": patch} if "edits" in schema.get("properties", {}) else answer)}
        name = request["tools"][0]["function"]["name"]
        if name == "PatchFunctionErrors":
            # trustcall asks for its plan in prose. Leaving that empty gives it the fewest tokens it could have.
            answer = {"json_doc_id": request["messages"][-1]["tool_call_id"], "planned_edits": "", "patches": patch}
        call = {"id": f"c{turn}", "type": "function", "function": {"name": name, "arguments": compact(answer)}}
        return {"role": "assistant", "content": None, "tool_calls": [call]}

    def tokens(self, message: Json) -> int:
        calls = [call["function"][part] for call in message.get("tool_calls") or [] for part in ("name", "arguments")]
        return sum(len(self.tokenizer.encode(text).ids) for text in [message.get("content") or "", *calls])


def play(proxy: Proxy, tokenizer: CompiledTokenizer, tool: str, size: int, story: str) -> list[Exchange]:
    job = work.invoice(size, 0)
    answers = [with_slips(job.expected, slips) for slips in [*STORIES[story], []]]
    with proxy.record(ScriptedModel(answers, tokenizer)) as exchanges:
        result = tools.call(tool, proxy.url, job)
    if (result.outcome, result.answer) != ("passed", job.expected) or len(exchanges) != len(answers):
        raise RuntimeError(f"{tool} left the script of {size} lines, {story}: {result.outcome} after {len(exchanges)} replies. {result.error}")
    return exchanges


def report(proxy: Proxy, sizes: Sequence[int], chosen: Sequence[str]) -> str:
    tokenizer = load_tokenizer()
    rows = []
    for size in sizes:
        for story in STORIES:
            played = {tool: play(proxy, tokenizer, tool, size, story) for tool in dict.fromkeys([BASELINE, *chosen])}
            rows += [[f"{size:,}", story, tool, *figures(played[tool], played[BASELINE])] for tool in chosen]
    head = ["Lines", "Mistakes", "Tool", "Repairs' output tokens", "Share of the answer", "Input tokens", "Output tokens", "Seconds"]
    return (
        f"**Scripted model**, at {SECONDS_PER_OUTPUT_TOKEN * 1000:g} ms an output token and {SECONDS_PER_INPUT_TOKEN * 1000:g} ms an input token. "
        f"In brackets: against {BASELINE}.\n\n" + markdown.table(head, rows)
    )


def figures(call: list[Exchange], baseline: list[Exchange]) -> list[str]:
    def total(measure: str, places: int) -> str:
        own, other = (sum(getattr(exchange, measure) for exchange in exchanges) for exchanges in (call, baseline))
        return f"{own:,.{places}f} ({own / other:.3f})"

    answer, *repairs = (exchange.output_tokens for exchange in call)
    return [
        " + ".join(f"{repair:,}" for repair in repairs),
        f"{sum(repairs) / answer:.2%}",
        total("input_tokens", 0),
        total("output_tokens", 0),
        total("seconds", 1),
    ]
