"""The generated client against a service, whose model replies with what its prompt has between << and >>."""

import asyncio
import datetime as dt
import json
import os
import uuid
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, assert_type, get_args, get_type_hints

import httpx
import pydantic
import pytest

from intents import AsyncClient, Client, InPartsInput, IntentdError, QuoteContext, QuoteInput, QuoteOutput, StoryInput, data_url

URL, FAULTY, TOKEN = os.environ["INTENTD_URL"], os.environ["FAULTY_URL"], os.environ["INTENTD_TOKEN"]
STORY = {"a/b~c": 'Once, in 東京, a "cat"\n', "scenes": [{"text": "It sat.", "cast": 1}, {"text": "", "cast": 2}]}


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with Client(URL + "/", TOKEN) as client:
        yield client


@pytest.fixture(scope="module")
def raw() -> Iterator[httpx.Client]:
    with httpx.Client(base_url=URL, headers={"Authorization": f"Bearer {TOKEN}"}) as raw:
        yield raw


def email(quantity: int | str = 2, more: str = '"price": 1.5') -> QuoteInput:
    return QuoteInput(email=f'<<{{"quantity": {quantity}, {more}}}>> {uuid.uuid4()}')


def test_numbers_are_exact_and_dates_are_dates(client: Client) -> None:
    order = email(2**53 + 1, '"price": 0.10000000000000000001, "ships": "2026-11-15", "at": "2026-11-15T09:00:00+02:00"')
    result = client.quote(order, tags={"customer": "c-17"})
    assert result.success
    assert_type(result.value, QuoteOutput)
    assert (result.value.quantity, result.value.price) == (2**53 + 1, Decimal("0.10000000000000000001"))
    assert (result.value.ships, result.value.at) == (dt.date(2026, 11, 15), dt.datetime(2026, 11, 15, 7, tzinfo=dt.UTC))
    assert (result.tags, result.usage.output_tokens) == ({"customer": "c-17"}, 20)


def test_input_arrives_as_it_was_given(client: Client, raw: httpx.Client) -> None:
    order = QuoteInput(
        email="<<{}>>",
        needed_by=dt.date(2026, 11, 15),
        received=None,
        budget=Decimal("0.10000000000000000001"),
        note=None,
        photo=data_url(b"\x89PNG\xff", "image/png"),
    )
    assert json.loads(raw.get(f"/v1/calls/{client.quote(order).id}").text, parse_float=str)["input"] == {
        "email": "<<{}>>",
        "needed_by": "2026-11-15",
        "budget": "0.10000000000000000001",
        "note": None,
        "photo": "data:image/png;base64,iVBOR/8=",
    }


def test_only_a_pass_has_a_value(client: Client) -> None:
    failed, held = client.quote(email(0)), client.quote(email(500), QuoteContext(limit=100))
    assert failed.outcome == "failed"
    assert (failed.ending, failed.issues[0].path, failed.fallback) == ("checks_failed", "/quantity", None)
    assert held.outcome == "review"
    assert held.held.total == 750
    for result in (failed, held):
        with pytest.raises(AttributeError):
            _ = result.value  # type: ignore[union-attr]


def test_steps(client: Client) -> None:
    result = client.in_parts(InPartsInput(text="<<first one>>\n\n<<second one>>"))
    assert result.success
    assert (result.value.parts, result.value.count, len(result.steps["parts"])) == (["first one", "second one"], 2, 2)


def test_a_later_edit(client: Client) -> None:
    result = client.ticket('<<{"team": "legal", "urgent": true, "summary": ""}>>')
    assert result.success
    assert (str(result.value.team), result.value.model_extra) == ("legal", {"urgent": True})
    with pytest.raises(IntentdError, match="gen python"):
        client.ticket('<<{"team": "legal", "urgent": true}>>')


@pytest.mark.parametrize(
    "misfit", [{"summary": 1}, {"due": "in week 2"}, {"due": "2026-11-15T00:00:00+14:00"}, {"costs": ["1.500"]}, {"paid": 1}, {"team": 7}]
)
def test_a_value_of_another_type_is_not_converted(client: Client, misfit: dict[str, Any]) -> None:
    with pytest.raises(IntentdError, match="gen python"):
        client.ticket(f"<<{json.dumps({'team': 'legal', 'urgent': True, 'summary': ''} | misfit)}>>")


@pytest.mark.parametrize("url", [URL, FAULTY + "/trickle"])
def test_drafts_add_up_to_the_answer(url: str) -> None:
    with Client(url, TOKEN) as client:
        topic = f"<<{json.dumps(STORY, ensure_ascii=False)}>>"
        *drafts, (result, _) = [(update, repr(update)) for update in client.story.drafts(StoryInput(topic=topic))]
    assert all(repr(draft) == as_it_came for draft, as_it_came in drafts)
    last, _ = drafts[-1]
    assert last.outcome == "draft"
    assert last.unchecked == STORY
    assert result.outcome == "passed"
    assert result.value.model_dump(by_alias=True) == STORY


def test_drafts_are_withdrawn(client: Client) -> None:
    *_, last, result = client.story.drafts(StoryInput(topic='<<{"a/b~c": "x", "scenes": []}>>'))
    assert last.outcome == "draft"
    assert last.unchecked is None
    assert result.outcome == "failed"
    assert result.fallback is not None
    assert result.fallback.a_b_c == "Nothing."


def test_drafts_of_a_call_that_never_starts(client: Client) -> None:
    [result] = client.story.drafts(StoryInput.model_construct())
    assert result.outcome == "failed"
    assert result.ending == "bad_input"


def test_a_stream_that_is_cut_is_an_error() -> None:
    with Client(FAULTY + "/cut", TOKEN) as client, pytest.raises(IntentdError, match="lost before the result"):
        list(client.desk_say.drafts("<<Hello there>>"))


def test_queue(client: Client) -> None:
    order, key = email(3), f"clé {uuid.uuid4()}"
    id = client.quote.submit(order, key=key)
    assert client.quote.submit(order, key=key) == id
    result = client.quote.wait(id)
    assert result.success
    assert (result.id, result.value.total) == (id, Decimal("4.5"))
    with pytest.raises(IntentdError, match="one of quote"):
        client.story.wait(id)
    with pytest.raises(IntentdError, match=r"not queued.*email"):
        client.quote.submit(QuoteInput.model_construct())


def test_review(client: Client, raw: httpx.Client) -> None:
    corrected, rejected = (client.quote(email(500), QuoteContext(limit=100)).id for _ in range(2))
    with pytest.raises(TimeoutError):
        client.quote.wait_for_review(corrected, timeout=0.1)
    value = {"quantity": 50, "price": 2, "total": 100, "ships": "2026-11-15"}
    raw.post(f"/v1/reviews/{corrected}", json={"decision": "correct", "value": value}).raise_for_status()
    raw.post(f"/v1/reviews/{rejected}", json={"decision": "reject", "note": "Too many."}).raise_for_status()

    review = client.quote.wait_for_review(corrected)
    assert review.accepted
    assert (review.status, review.value.ships) == ("corrected", dt.date(2026, 11, 15))
    review = client.quote.wait_for_review(rejected)
    assert (review.accepted, review.note, hasattr(review, "value")) == (False, "Too many.", False)
    with pytest.raises(IntentdError, match="not held"):
        client.quote.wait_for_review(client.quote(email()).id)


def test_feedback(client: Client, raw: httpx.Client) -> None:
    id = client.quote(email()).id
    client.quote.feedback(id, right=False, value={"ships": dt.date(2026, 11, 15)})
    feedback = raw.get(f"/v1/calls/{id}").json()["feedback"]
    assert (feedback["right"], feedback["value"]) == (False, {"ships": "2026-11-15"})


def test_only_a_call_with_a_key_is_retried_and_the_model_is_asked_once() -> None:
    with Client(FAULTY + "/lose-first", TOKEN) as client:
        result = client.quote(email("$TIMES_ASKED"), key=str(uuid.uuid4()))
        assert result.success
        assert result.value.quantity == 1
        with pytest.raises(IntentdError, match="No answer came"):
            client.quote(email())


def test_a_submit_that_got_no_answer_can_be_repeated(client: Client) -> None:
    order = email("$TIMES_ASKED")
    with Client(FAULTY + "/lose-first", TOKEN, retries=0) as lossy, pytest.raises(IntentdError) as raised:
        lossy.quote.submit(order)
    with pytest.raises(IntentdError, match="different body"):
        client.quote.submit(email(), key=raised.value.key)
    result = client.quote.wait(client.quote.submit(order, key=f"{raised.value.key}\n"))
    assert result.success
    assert result.value.quantity == 1


@pytest.mark.parametrize("fault", ["/down-after-first", "/hang"])
def test_waiting_ends_at_its_timeout_whatever_the_service_does(client: Client, fault: str) -> None:
    id = client.quote(email(500), QuoteContext(limit=100)).id
    with Client(FAULTY + fault, TOKEN, retries=0) as unlucky, pytest.raises(TimeoutError):
        unlucky.quote.wait_for_review(id, timeout=0.5)


def test_a_call_with_a_timeout_leaves_a_service_that_hangs() -> None:
    with Client(FAULTY + "/hang", TOKEN) as client, pytest.raises(IntentdError, match="No answer came"):
        client.quote(email(), timeout=0.01)


@pytest.mark.parametrize(("url", "token"), [("localhost:1", TOKEN), (URL, "secret\nmore")])
def test_settings_that_cannot_be_sent(url: str, token: str) -> None:
    with Client(url, token) as client, pytest.raises(ValueError, match="must begin with http"):
        client.quote(email())


def test_timeout(client: Client) -> None:
    assert client.desk_say("<<$NEVER>>", timeout=0.05).ending == "out_of_time"


@pytest.mark.parametrize(
    ("url", "token", "status", "message"),
    [(URL, "wrong", 401, "token"), (FAULTY + "/html", TOKEN, 200, "not from intentd"), (FAULTY + "/json", TOKEN, 200, "not from intentd")],
)
def test_refusals(url: str, token: str, status: int, message: str) -> None:
    with Client(url, token) as client, pytest.raises(IntentdError, match=message) as raised:
        client.quote(email())
    assert raised.value.status == status


def test_async(raw: httpx.Client) -> None:
    async def use() -> None:
        async with AsyncClient(URL, TOKEN) as client, AsyncClient(FAULTY + "/lose-first", TOKEN) as lossy:
            results = await asyncio.gather(*(client.quote(email(n)) for n in range(1, 21)))
            assert [result.value.quantity for result in results if result.success] == list(range(1, 21))
            assert (await client.desk_say.verify("Hi", reply="Hello")).success

            *_, draft, said = [update async for update in client.desk_say.drafts("<<Hello there>>")]
            assert draft.outcome == "draft"
            assert said.outcome == "passed"
            assert draft.unchecked == said.value == "Hello there"

            id = await lossy.quote.submit(email("$TIMES_ASKED"), QuoteContext(limit=0))
            assert (await client.quote.wait(id)).outcome == "review"
            raw.post(f"/v1/reviews/{id}", json={"decision": "approve"}).raise_for_status()
            review = await client.quote.wait_for_review(id)
            assert review.accepted
            assert review.value.quantity == 1
            await client.quote.feedback(id, right=True)
            assert raw.get(f"/v1/calls/{id}").json()["feedback"]["right"]

    asyncio.run(use())


def test_samples(client: Client) -> None:
    """Sends each typed answer back as feedback. The Go test compares that with what the service gave."""
    ids = []
    for sample in json.loads(Path("samples.json").read_text(), parse_float=Decimal):
        name = sample["intent"].replace("-", "_")
        name += "_" if hasattr(client, name + "_") else ""
        intent: Any = getattr(client, name)
        input_type, context_type, _ = get_args(get_type_hints(getattr(Client, name).func)["return"])
        input = pydantic.TypeAdapter(input_type).validate_python(sample["input"], by_name=False)
        context = sample["context"] and pydantic.TypeAdapter(context_type).validate_python(sample["context"], by_name=False)
        result = intent.verify(input, context, reply=sample["reply"])
        assert result.success, name
        intent.feedback(result.id, right=True, value=result.value)
        ids.append(result.id)
    Path("python-calls.json").write_text(json.dumps(ids))
