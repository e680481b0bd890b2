"""intentd and its peers, each making one checked call to the server at a URL."""

import asyncio
import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import instructor
import openai
import trustcall
from instructor.core import IncompleteOutputException, InstructorRetryException
from langchain_openai import ChatOpenAI
from pydantic import SecretStr, create_model, model_validator
from pydantic_ai import Agent, AgentRunError, ModelRetry, ModelSettings, NativeOutput, PromptedOutput, ToolOutput
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from . import local
from .jobs import INTENTS, Answer, Job, Json, compact

MODEL = "local"
KEY = "none"


@dataclass(frozen=True)
class Result:
    outcome: Literal["passed", "review", "failed"]
    answer: Json | None = None
    error: str = ""
    figures: Json = field(default_factory=dict)
    """The verdict and tokens, from a tool that has its own evaluation."""


def accepted(answer: Answer) -> Result:
    return Result("review" if answer.needs_review() else "passed", answer.model_dump(mode="json"))


def failed(error: object) -> Result:
    return Result("failed", error=str(error)[-500:])


def schema_with_rules(job: Job) -> type[Answer]:
    """One validator reports every problem, since Pydantic would skip an outer one after an inner one failed."""

    def check(answer: Answer) -> Answer:
        if problems := job.problems(answer):
            raise ValueError(problems)
        return answer

    validators: dict[str, Any] = {"check": model_validator(mode="after")(check)}
    schema = job.schema()
    return create_model(schema.__name__, __base__=schema, __doc__=job.file()["description"], __validators__=validators)


def messages(job: Job) -> list[Any]:
    return [{"role": "system", "content": job.system()}, {"role": "user", "content": job.prompt()}]


def call_instructor(mode: instructor.Mode, url: str, job: Job) -> Result:
    with openai.OpenAI(base_url=url, api_key=KEY, timeout=local.PATIENCE) as client:
        try:
            answer = instructor.from_openai(client, mode=mode).create(
                model=MODEL, messages=messages(job), response_model=schema_with_rules(job), max_retries=job.attempts() - 1
            )
        except (InstructorRetryException, IncompleteOutputException) as error:
            return failed(error)
    return accepted(answer)


# As in Pydantic AI's own profile for vLLM, which also holds a model to a schema without showing it.
PROFILE = OpenAIModelProfile(supports_json_schema_output=True, native_output_requires_schema_in_instructions=True)
# By default a repair puts a notice ahead of the system prompt, which costs tokens and the prompt cache.
SETTINGS = ModelSettings(framing_announcement="never")


def call_pydantic_ai(output: Callable[[type[Answer]], Any], url: str, job: Job) -> Result:
    async def run() -> Answer:
        async with openai.AsyncOpenAI(base_url=url, api_key=KEY, timeout=local.PATIENCE) as client:
            model = OpenAIChatModel(MODEL, provider=OpenAICompatibleProvider("llama.cpp", openai_client=client), profile=PROFILE, settings=SETTINGS)
            agent: Agent[None, Answer] = Agent(model, output_type=output(job.schema()), instructions=job.system(), retries=job.attempts() - 1)

            @agent.output_validator
            def check(answer: Answer) -> Answer:
                if problems := job.problems(answer):
                    raise ModelRetry(problems)
                return answer

            return (await agent.run(job.prompt())).output

    try:
        return accepted(asyncio.run(run()))
    except AgentRunError as error:
        return failed(error)


def call_trustcall(url: str, job: Job) -> Result:
    model = ChatOpenAI(model=MODEL, base_url=url, api_key=SecretStr(KEY), timeout=local.PATIENCE)
    # "any" forces the one tool, as naming it would; llama.cpp ignores a choice by name.
    extractor = trustcall.create_extractor(model, tools=[schema_with_rules(job)], tool_choice="any")
    try:
        answers = extractor.invoke({"messages": messages(job)}, {"configurable": {"max_attempts": job.attempts()}})["responses"]
    except (openai.APIStatusError, AttributeError) as error:  # the second is how it ends after a patch that it cannot apply
        return failed(error)
    answer = next(iter(answers), None)
    return accepted(answer) if isinstance(answer, Answer) else failed("no valid tool call")


PEERS: dict[str, Callable[[str, Job], Result]] = {
    "instructor:json_schema": partial(call_instructor, instructor.Mode.JSON_SCHEMA),
    "instructor:json": partial(call_instructor, instructor.Mode.JSON),
    "instructor:tools": partial(call_instructor, instructor.Mode.TOOLS),
    "pydantic-ai:native": partial(call_pydantic_ai, NativeOutput),
    "pydantic-ai:prompted": partial(call_pydantic_ai, PromptedOutput),
    "pydantic-ai:tool": partial(call_pydantic_ai, ToolOutput),
    "trustcall": call_trustcall,
}
OURS = {"intentd": "", "intentd:whole": "repair: whole\n"}
"""What each of our modes adds to the intent files."""

TOOLS = [*OURS, *PEERS]
MAIN_TOOLS = ["intentd", "instructor:json_schema", "pydantic-ai:native", "trustcall"]


def call(tool: str, url: str, job: Job, folder: Path | None = None) -> Result:
    """Make one call. intentd adds it to the evaluation that is kept in the folder."""
    if tool in PEERS:
        return PEERS[tool](url, job)
    with TemporaryDirectory() as scratch:
        intents = Path(scratch, "intents")
        intents.mkdir()
        (intents / f"{job.intent}.yaml").write_text((INTENTS / f"{job.intent}.yaml").read_text() + OURS[tool])
        return evaluate(intents, url, job, folder or Path(scratch))


def evaluate(intents: Path, url: str, job: Job, folder: Path) -> Result:
    """`intentd eval` runs only the row that its output lacks, so that the tools can take turns."""
    folder.mkdir(parents=True, exist_ok=True)
    data, output = folder / "rows.jsonl", folder / "eval.jsonl"
    finished = len(output.read_bytes().splitlines()) if output.exists() else 0
    earlier = data.read_bytes().splitlines()[:finished] if finished else []
    data.write_bytes(b"\n".join([*earlier, compact({"input": job.input, "expect": job.expected}).encode()]))
    command: list[str | Path] = [os.environ["INTENTD_BINARY"], "eval", job.intent, "--dir", intents, "--model", f"llama.cpp/{MODEL}"]
    ran = subprocess.run([*command, "--data", data, "--output", output, "--json"], env={"LLAMA_BASE_URL": url}, capture_output=True)
    if ran.returncode:
        raise RuntimeError(ran.stderr.decode())
    (folder / "eval.json").write_bytes(ran.stdout)
    row = json.loads(output.read_bytes().splitlines()[-1])
    verdict = {"wrong": "wrong but passed", "held_right": "held", "held_wrong": "held"}.get(row["verdict"], row["verdict"])
    figures = {"verdict": verdict, "input_tokens": row["usage"]["input_tokens"], "output_tokens": row["usage"]["output_tokens"]}
    return Result(row["outcome"], row["value"] or row["held"], row["failure_summary"] or "", figures)
