"""A typed client for an intentd service. It needs Python 3.11, pydantic 2.11 and httpx.

The types of the intents, Client and AsyncClient are at the end.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import datetime as dt
import functools
import json
import math
import time
import uuid
from collections.abc import AsyncGenerator, Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Generic, Literal, NewType, Self, TypeAlias, TypedDict, TypeVar, Unpack, cast
from urllib.parse import quote

import httpx
import pydantic

_T = TypeVar("_T")
_Input = TypeVar("_Input")
_Context = TypeVar("_Context")
_Output = TypeVar("_Output")

OneOf: TypeAlias = Annotated[_T, pydantic.GetPydanticSchema(lambda _, schema_of: schema_of(str))]
"""One of the values listed, or one that a later edit adds."""
Nullable: TypeAlias = Annotated[_T | None, "nullable"]
"""An optional field that is sent as null if it is set to None. Other optional fields are then left out."""
DataUrl = NewType("DataUrl", str)
"""An image or a PDF. data_url makes one."""


def data_url(content: bytes, media_type: Literal["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"]) -> DataUrl:
    return DataUrl(f"data:{media_type};base64,{base64.b64encode(content).decode()}")


class Model(pydantic.BaseModel):
    """Fields that a later edit adds are kept in model_extra."""

    model_config = pydantic.ConfigDict(extra="allow", validate_by_name=True, protected_namespaces=(), defer_build=True)


class Issue(Model):
    source: str
    attempt: int
    check: str
    path: str
    """A JSON Pointer into the answer, or into bad input."""
    message: str
    on_fail: str


class Usage(Model):
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cache_write_tokens: int
    reasoning_tokens: int


class Report(Model):
    """What every result has."""

    id: str
    intent: str
    revision: str
    ending: str
    """Why the call ended, such as checks_failed or provider_down."""
    issues: list[Issue]
    """Of every attempt, so a repaired answer has some."""
    warn_issues: list[Issue]
    attempts: list[dict[str, Any]]
    adjustments: list[dict[str, Any]]
    steps: dict[str, Any] = {}
    provider: str
    model: str
    usage: Usage
    cost_usd: Decimal | None
    model_calls: int
    judged: bool
    from_cache: bool
    elapsed_ms: int
    tags: dict[str, str]
    warnings: list[str]


class Passed(Report, Generic[_Output]):
    outcome: Literal["passed"]
    success: Literal[True]
    value: _Output


class Held(Report, Generic[_Output]):
    outcome: Literal["review"]
    success: Literal[False]
    failure_summary: str
    held: _Output
    """The answer that awaits a person. Do not act on it."""


class Failed(Report, Generic[_Output]):
    outcome: Literal["failed"]
    success: Literal[False]
    failure_summary: str
    fallback: _Output | None


Result: TypeAlias = Passed[_Output] | Held[_Output] | Failed[_Output]


@dataclass(frozen=True)
class Draft:
    unchecked: Any
    """The answer so far as plain JSON, or None if the drafts are withdrawn. Show it, and never act on it."""
    outcome: Literal["draft"] = "draft"


class Accepted(Model, Generic[_Output]):
    accepted: Literal[True] = True
    status: Literal["approved", "corrected"]
    value: _Output
    by: str
    note: str
    overridden: list[Issue]


class Declined(Model):
    accepted: Literal[False] = False
    status: Literal["rejected", "expired"]
    by: str
    note: str


class Options(TypedDict, total=False):
    key: str | None
    """An idempotency key. Every repeat gets the first call's result, so the client retries on its own."""
    tags: Mapping[str, str] | None
    judge: bool
    timeout: float | None
    """Seconds. It can only shorten the intent's own limit."""


class IntentdError(Exception):
    """There is no result to give. status is that of a refusal by the service, or None."""

    key: str | None = None
    """The idempotency key of the request that failed. A repeat with it makes no second call."""

    def __init__(self, message: str, status: int | None = None, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


@functools.cache
def _layout(model: type[pydantic.BaseModel]) -> list[tuple[str, str, bool]]:
    """Returns each field's name here and in JSON, and whether its None means null."""
    model.model_rebuild()  # a field whose type is declared further down has no metadata before this
    fields = model.model_fields.items()
    return [(name, field.serialization_alias or name, field.is_required() or "nullable" in field.metadata) for name, field in fields]


def _encode(body: Any) -> str:
    # json cannot write a Decimal as a number, so each goes as a text between marks, which then go with the quotes.
    mark = uuid.uuid4().hex

    def plain(value: Any) -> Any:
        if isinstance(value, Decimal):
            return f"{mark}{value!s}{mark}"
        if isinstance(value, dt.date):
            return value.isoformat()
        if isinstance(value, pydantic.BaseModel):
            members, given = vars(value), value.model_fields_set
            return (value.model_extra or {}) | {
                key: member
                for name, key, nullable in _layout(type(value))
                if (member := members.get(name)) is not None or (nullable and name in given)
            }
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"JSON cannot hold a {type(value).__name__}.")

    return json.dumps(body, default=plain, separators=(",", ":")).replace(f'"{mark}', "").replace(f'{mark}"', "")


_DECODER = json.JSONDecoder(parse_float=Decimal)


def _decode(text: bytes | bytearray) -> Any:
    return _DECODER.decode(text.decode())


def _is_unchanged(sent: Any, read: Any) -> bool:
    """Pydantic reads the text "1.500" as a number and "no" as False, while its strict mode reads no dates."""
    if sent is read:
        return True
    if isinstance(read, Decimal | int):
        return sent == read and not isinstance(sent, bool) and not isinstance(read, bool)
    if isinstance(read, dt.date):
        return read.isoformat()[:10] == (str(sent)[:10] if isinstance(read, dt.datetime) else sent)
    if isinstance(read, list):
        return all(map(_is_unchanged, sent, read))
    if isinstance(read, dict):
        return all(map(_is_unchanged, sent.values(), read.values()))
    if isinstance(read, Model):
        members = vars(read)
        return all(_is_unchanged(sent.get(key), members[name]) for name, key, _ in _layout(type(read)))
    return True


def _is_events(response: httpx.Response) -> bool:
    return bool(response.headers.get("Content-Type", "").startswith("text/event-stream"))


def _read(response: httpx.Response | httpx.RequestError | None, host: str) -> tuple[httpx.Response, Any]:
    """Returns the response with its JSON, which a stream of events lacks. A call that failed is no error, whatever the status."""
    if isinstance(response, httpx.UnsupportedProtocol | httpx.LocalProtocolError):  # its text may quote the token
        raise ValueError("The address must begin with http:// or https://, and a token or a key cannot hold a line break.")
    if not isinstance(response, httpx.Response):
        raise IntentdError(f"No answer came from {host}: {response!r}") from response
    if _is_events(response):
        return response, None
    body, pause = None, response.headers.get("Retry-After", "")
    with contextlib.suppress(ValueError):
        body = _decode(response.content)
    match body:
        case {"id": str(), "ending": str()} | {"id": str(), "state": str()}:
            return response, body
        case {"detail": str(detail), "status": int()}:
            pass
        case _:
            detail = f"The answer, with status {response.status_code}, is not from intentd. Check the address, and any proxy before it."
    raise IntentdError(detail, response.status_code, int(pause) if pause.isdigit() else None)


def _patched(node: Any, path: list[str], event: dict[str, Any], copies: set[int]) -> Any:
    """Earlier drafts stay as they were: it changes only copies, and notes their ids."""
    if not path:
        return (node or "") + event["text"] if "text" in event else event.get("value", node or "")
    if id(node) not in copies:
        copies.add(id(node := node.copy()))
    name = path[0].replace("~1", "/").replace("~0", "~")
    if isinstance(node, list):
        index = int(name)
        node[index : index + 1] = [_patched(node[index] if index < len(node) else None, path[1:], event, copies)]
    else:
        node[name] = _patched(node.get(name), path[1:], event, copies)
    return node


class _Events(Generic[_Output]):
    """Turns the bytes of an event stream into drafts and a result."""

    def __init__(self, result: Callable[[Any], Result[_Output]]) -> None:
        self._result, self._unread, self._name = result, bytearray(), b""
        self._answer: Any = None

    def feed(self, chunk: bytes) -> Iterator[Draft | Result[_Output]]:
        self._unread += chunk
        if b"\n" not in chunk:
            return
        *lines, self._unread = self._unread.split(b"\n")
        # Events that come together make one draft, or a long list would be copied for each.
        copies: set[int] = set()
        drafted = False
        for line in lines:
            if line.startswith(b"event:"):
                self._name = bytes(line[6:].strip())
            if not line.startswith(b"data:"):
                continue
            event = _decode(line[5:])
            if self._name == b"draft":
                self._answer, drafted = _patched(self._answer, event["path"].split("/")[1:], event, copies), True
                continue
            if drafted:
                yield Draft(self._answer)
                copies, drafted = set(), False
            if self._name == b"reset":
                self._answer = None
                yield Draft(None)
            elif self._name == b"result":
                yield self._result(event)
            elif self._name == b"error":
                raise IntentdError(event["detail"], event["status"])
        if drafted:
            yield Draft(self._answer)


_CUT_SHORT = "The connection was lost before the result came. If the call had a key, repeat it to get that result."

_OUTAGE = (None, 502, 503, 504)

# A plan yields each request to send and each pause to take, so that one logic serves both clients.
_Plan: TypeAlias = Generator[httpx.Request | float, httpx.Response | httpx.RequestError | None, _T]


class _Plans(Generic[_Output]):
    def __init__(self, client: _Client | _AsyncClient, name: str, output: Any) -> None:
        self._client, self._name = client, name
        self._output: pydantic.TypeAdapter[_Output] = pydantic.TypeAdapter(output)

    def send(
        self, path: str, body: Any, headers: Mapping[bytes, bytes], retries: float, deadline: float = math.inf
    ) -> _Plan[tuple[httpx.Response, Any]]:
        client = self._client
        request = client._http.build_request(
            "GET" if body is None else "POST",
            f"{client._url}/v1/{path}",
            content=None if body is None else _encode(body),
            headers={**client._headers, **headers},
        )
        pause = 0.5
        while True:
            # Only a call can take long.
            if (patience := min(deadline - time.monotonic(), 60 if body is None else math.inf)) < math.inf:
                request.extensions["timeout"] = httpx.Timeout(max(patience, 1)).as_dict()
            try:
                return _read((yield request), request.url.netloc.decode())
            except IntentdError as error:
                left = deadline - time.monotonic()
                if retries <= 0 or left <= 0 or error.status not in _OUTAGE:
                    raise
                yield min(error.retry_after or pause, 30, left)
            retries, pause = retries - 1, pause * 2

    def start(
        self, input: Any, context: Any, options: Options, headers: Mapping[bytes, bytes] = {}, **more: str
    ) -> _Plan[tuple[httpx.Response, Any]]:
        body: dict[str, Any] = {"input": input, "context": context, **options, **more}
        retries, deadline = 0, math.inf
        if (key := body.pop("key", None)) is not None:
            headers, retries = {**headers, b"Idempotency-Key": key.encode().strip()}, self._client._retries
        if (timeout := options.get("timeout")) is not None:
            body["timeout"], deadline = f"{timeout:f}s", time.monotonic() + timeout + 5  # the service needs time to say that time is up
        try:
            return (yield from self.send(f"intents/{quote(self._name)}/{'verify' if 'reply' in more else 'run'}", body, headers, retries, deadline))
        except IntentdError as error:
            error.key = key
            raise

    def run(self, input: Any, context: Any, options: Options, reply: str | None = None) -> _Plan[Result[_Output]]:
        _, body = yield from self.start(input, context, options, {}, **({} if reply is None else {"reply": reply}))
        return self.result(body)

    def watch(self, input: Any, context: Any, options: Options) -> _Plan[httpx.Response]:
        response, _ = yield from self.start(input, context, options, {b"Accept": b"text/event-stream"})
        return response

    def submit(self, input: Any, context: Any, options: Options) -> _Plan[str]:
        options = {**options, "key": options.get("key") or str(uuid.uuid4())}
        response, body = yield from self.start(input, context, options, {b"Prefer": b"respond-async"})
        if response.status_code != 202:
            reason = body["failure_summary"] or "the service has no store, so it made the call at once."
            raise IntentdError(f"The call was not queued: {reason}", response.status_code)
        return str(body["id"])

    def poll(self, id: str, timeout: float | None, is_settled: Callable[[Any], bool]) -> _Plan[Any]:
        began = time.monotonic()
        deadline = began + (math.inf if timeout is None else timeout)
        late = TimeoutError(f"The call {id} is not settled after {timeout} s. You can wait for it again.")
        retries: float = self._client._retries
        while True:
            try:
                _, call = yield from self.send(f"calls/{quote(id, safe='')}", None, {}, retries, deadline)
            except IntentdError as error:
                if error.status in _OUTAGE and time.monotonic() >= deadline:
                    raise late from error
                raise
            if call["intent"] != self._name:
                raise IntentdError(f"The call {id} is one of {call['intent']}, and not of {self._name}.")
            if call["state"] == "done" and is_settled(call):
                return call
            if (now := time.monotonic()) >= deadline:
                raise late
            retries = math.inf  # the address is right, so any outage will end
            yield min(0.05 + (now - began) / 4, 5, deadline - now)

    def wait(self, id: str, timeout: float | None) -> _Plan[Result[_Output]]:
        call = yield from self.poll(id, timeout, lambda _: True)
        if not call["result_kept"]:
            raise IntentdError(f"The service does not keep the answer of the call {id}. That of a queued call is kept for a day.")
        return self.result(call["result"])

    def wait_for_review(self, id: str, timeout: float | None) -> _Plan[Accepted[_Output] | Declined]:
        call = yield from self.poll(id, timeout, lambda call: not call["review"] or call["review"]["status"] != "pending")
        if not (review := call["review"]):
            raise IntentdError(f"The call {id} was not held for review.")
        value = review.pop("value")
        if review["status"] not in ("approved", "corrected"):
            return Declined(**review)
        if value is None and not call["content_kept"]:
            raise IntentdError(f"The answer of the call {id} was {review['status']}, but has since been erased.")
        return Accepted(**review, value=self.answer(value, id))

    def feedback(self, id: str, body: dict[str, Any]) -> _Plan[object]:
        return self.send(f"calls/{quote(id, safe='')}/feedback", body, {}, self._client._retries)

    def result(self, body: Any) -> Result[_Output]:
        value, held, fallback = body.pop("value"), body.pop("held"), body.pop("fallback")
        if body["outcome"] == "passed":
            return Passed(**body, value=self.answer(value, body["id"]))
        if body["outcome"] == "review":
            return Held(**body, held=self.answer(held, body["id"]))
        return Failed(**body, fallback=None if fallback is None else self.answer(fallback, body["id"]))

    def answer(self, value: Any, id: str) -> _Output:
        misfit = f"The answer of the call {id} does not fit this file. If the intent was edited, run `intentd gen python` again."
        try:
            answer = self._output.validate_python(value, by_name=False)
        except pydantic.ValidationError as error:
            raise IntentdError(f"{misfit} {error}") from error
        if not _is_unchanged(value, answer):
            raise IntentdError(f"{misfit} A value is of another type than its field here.")
        return answer


class _Settings:
    def __init__(self, url: str, token: str | None, retries: int) -> None:
        self._url, self._retries = url.rstrip("/"), retries
        self._headers = {b"Content-Type": b"application/json"}
        if token:
            self._headers[b"Authorization"] = b"Bearer " + token.strip().encode()


# The service bounds a call's time and the calls in flight. httpx's own bounds are 5 s and 100.
_TIMEOUT = httpx.Timeout(60, connect=10, read=None)
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)


class _Client(_Settings):
    def __init__(self, url: str, token: str | None = None, *, retries: int = 4, http: httpx.Client | None = None) -> None:
        super().__init__(url, token, retries)
        self._http = http or httpx.Client(timeout=_TIMEOUT, limits=_LIMITS)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _follow(self, plan: _Plan[_T]) -> _T:
        response: httpx.Response | httpx.RequestError | None = None
        while True:
            try:
                if isinstance(step := plan.send(response), httpx.Request):
                    response = self._http.send(step, stream=True)
                    if not _is_events(response):
                        response.read()
                else:
                    time.sleep(step)
            except httpx.RequestError as error:
                response = error
            except StopIteration as end:
                return cast(_T, end.value)


class _AsyncClient(_Settings):
    def __init__(self, url: str, token: str | None = None, *, retries: int = 4, http: httpx.AsyncClient | None = None) -> None:
        super().__init__(url, token, retries)
        self._http = http or httpx.AsyncClient(timeout=_TIMEOUT, limits=_LIMITS)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _follow(self, plan: _Plan[_T]) -> _T:
        response: httpx.Response | httpx.RequestError | None = None
        while True:
            try:
                if isinstance(step := plan.send(response), httpx.Request):
                    response = await self._http.send(step, stream=True)
                    if not _is_events(response):
                        await response.aread()
                else:
                    await asyncio.sleep(step)
            except httpx.RequestError as error:
                response = error
            except StopIteration as end:
                return cast(_T, end.value)


class Intent(Generic[_Input, _Context, _Output]):
    def __init__(self, client: _Client, name: str, output: Any) -> None:
        self._follow, self._plans = client._follow, _Plans[_Output](client, name, output)

    def __call__(self, input: _Input, context: _Context | None = None, **options: Unpack[Options]) -> Result[_Output]:
        """Makes one checked call. One that fails is a result too."""
        return self._follow(self._plans.run(input, context, options))

    def verify(self, input: _Input, context: _Context | None = None, *, reply: str, **options: Unpack[Options]) -> Result[_Output]:
        """Puts a reply obtained elsewhere through the same checks."""
        return self._follow(self._plans.run(input, context, options, reply))

    def drafts(self, input: _Input, context: _Context | None = None, **options: Unpack[Options]) -> Generator[Draft | Result[_Output], None, None]:
        """Yields the answer so far as it is written, and last the result."""
        with contextlib.closing(self._follow(self._plans.watch(input, context, options))) as response, contextlib.suppress(httpx.RequestError):
            if not _is_events(response):
                yield self._plans.result(_decode(response.content))
                return
            events = _Events(self._plans.result)
            for chunk in response.iter_bytes():
                for update in events.feed(chunk):
                    yield update
                    if update.outcome != "draft":
                        return
        raise IntentdError(_CUT_SHORT)

    def submit(self, input: _Input, context: _Context | None = None, **options: Unpack[Options]) -> str:
        """Queues a call and returns its id."""
        return self._follow(self._plans.submit(input, context, options))

    def wait(self, id: str, timeout: float | None = None) -> Result[_Output]:
        """Returns the result of a queued call, or raises TimeoutError after so many seconds."""
        return self._follow(self._plans.wait(id, timeout))

    def wait_for_review(self, id: str, timeout: float | None = None) -> Accepted[_Output] | Declined:
        """Returns what a person made of a held answer, or raises TimeoutError after so many seconds."""
        return self._follow(self._plans.wait_for_review(id, timeout))

    def feedback(
        self, id: str, *, right: bool, value: _Output | Mapping[str, Any] | None = None, input: _Input | None = None, context: _Context | None = None
    ) -> None:
        """Says whether a call's answer was right. value is the right answer, or those of its fields that are known."""
        self._follow(self._plans.feedback(id, {"right": right, "value": value, "input": input, "context": context}))


class AsyncIntent(Generic[_Input, _Context, _Output]):
    """As Intent, for asyncio."""

    def __init__(self, client: _AsyncClient, name: str, output: Any) -> None:
        self._follow, self._plans = client._follow, _Plans[_Output](client, name, output)

    async def __call__(self, input: _Input, context: _Context | None = None, **options: Unpack[Options]) -> Result[_Output]:
        return await self._follow(self._plans.run(input, context, options))

    async def verify(self, input: _Input, context: _Context | None = None, *, reply: str, **options: Unpack[Options]) -> Result[_Output]:
        return await self._follow(self._plans.run(input, context, options, reply))

    async def drafts(
        self, input: _Input, context: _Context | None = None, **options: Unpack[Options]
    ) -> AsyncGenerator[Draft | Result[_Output], None]:
        async with contextlib.aclosing(await self._follow(self._plans.watch(input, context, options))) as response:
            if not _is_events(response):
                yield self._plans.result(_decode(response.content))
                return
            events = _Events(self._plans.result)
            with contextlib.suppress(httpx.RequestError):
                async for chunk in response.aiter_bytes():
                    for update in events.feed(chunk):
                        yield update
                        if update.outcome != "draft":
                            return
        raise IntentdError(_CUT_SHORT)

    async def submit(self, input: _Input, context: _Context | None = None, **options: Unpack[Options]) -> str:
        return await self._follow(self._plans.submit(input, context, options))

    async def wait(self, id: str, timeout: float | None = None) -> Result[_Output]:
        return await self._follow(self._plans.wait(id, timeout))

    async def wait_for_review(self, id: str, timeout: float | None = None) -> Accepted[_Output] | Declined:
        return await self._follow(self._plans.wait_for_review(id, timeout))

    async def feedback(
        self, id: str, *, right: bool, value: _Output | Mapping[str, Any] | None = None, input: _Input | None = None, context: _Context | None = None
    ) -> None:
        await self._follow(self._plans.feedback(id, {"right": right, "value": value, "input": input, "context": context}))
