// The generated client against a service, whose model replies with what its prompt has between << and >>.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Client, Day, type Draft, dataUrl, type Intent, type QuoteInput, type Result, type StoryInput } from "./intents.js";

const { INTENTD_URL: url = "", FAULTY_URL: faulty, INTENTD_TOKEN: token } = process.env;
const client = new Client(`${url}/`, token);

async function raw(path: string, body?: unknown) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(url + path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  assert.equal(response.status, 200);
  return JSON.parse(await response.text());
}

function email(quantity: number | string = 2, more = '"price": 1.5'): QuoteInput {
  return { email: `<<{"quantity": ${quantity}, ${more}}>> ${crypto.randomUUID()}` };
}

async function all<T>(updates: AsyncIterable<T>): Promise<T[]> {
  const list = [];
  for await (const update of updates) list.push(update);
  return list;
}

test("dates are dates", async () => {
  const order = email(2, '"price": 1.5, "ships": "2026-11-15", "at": "2026-11-15T09:00:00+02:00"');
  const result = await client.quote(order, { tags: { customer: "c-17" } });
  assert(result.success);
  assert.deepEqual(result.value, { quantity: 2, price: 1.5, total: 3, ships: new Day("2026-11-15"), at: new Date("2026-11-15T07:00:00Z") });
  assert.deepEqual([result.tags, result.usage.output_tokens], [{ customer: "c-17" }, 20]);
});

test("a value that would change is refused", async () => {
  await assert.rejects(client.quote(email("9007199254740993")), /past 2\^53/);
  await assert.rejects(client.quote(email(1, '"price": 1e309')), /`price` is Infinity/);
  await assert.rejects(client.quote(email(), { context: { limit: 2 ** 53 } }), /past 2\^53/);
  await assert.rejects(client.quote({ ...email(), budget: Number.NaN }), /`budget` is NaN/);
  await assert.rejects(client.quote({ ...email(), received: new Date("") }), /`received` is an Invalid Date/);
  // @ts-expect-error a program in plain JavaScript can do this
  await assert.rejects(client.quote({ ...email(), needed_by: new Date() }), /`needed_by` takes a Day/);
  for (const text of ["2026-02-30", "15.11.2026", ""]) assert.throws(() => new Day(text), /is not a day/);
});

test("input arrives as it was given, in any time zone", async () => {
  const photo = dataUrl(Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0xff), "image/png");
  for (const zone of ["Pacific/Auckland", "America/Los_Angeles"]) {
    process.env.TZ = zone;
    for (const day of [new Day("2026-11-15"), new Day("2026-10-16").plusDays(30)]) {
      const { id } = await client.quote({ email: "<<{}>>", needed_by: day, received: new Date(0), note: null, photo });
      assert.deepEqual((await raw(`/v1/calls/${id}`)).input, {
        email: "<<{}>>",
        needed_by: "2026-11-15",
        received: "1970-01-01T00:00:00.000Z",
        note: null,
        photo: "data:image/png;base64,iVBOR/8=",
      });
    }
  }
});

test("only a pass has a value", async () => {
  const [failed, held] = [await client.quote(email(0)), await client.quote(email(500), { context: { limit: 100 } })];
  // @ts-expect-error: until success is known
  assert.equal(failed.value, undefined);
  assert(failed.outcome === "failed" && held.outcome === "review");
  assert.deepEqual([failed.ending, failed.issues[0]?.path, failed.fallback], ["checks_failed", "/quantity", null]);
  assert.deepEqual([held.held.total, "value" in held], [750, false]);
});

test("steps", async () => {
  const result = await client.inParts({ text: "<<first one>>\n\n<<second one>>" });
  assert(result.success);
  assert.deepEqual(result.value, { parts: ["first one", "second one"], count: 2 });
});

test("a later edit", async () => {
  const result = await client.ticket('<<{"team": "legal", "urgent": true, "summary": ""}>>');
  assert(result.success);
  assert.deepEqual(result.value, { team: "legal", urgent: true, summary: "" });
  const dates = [{ due: "in week 2" }, { due: "2026-11-15T00:00:00+14:00" }];
  for (const misfit of [{ summary: undefined }, { summary: 1 }, ...dates, { costs: ["1.500"] }, { paid: 1 }, { team: 7 }]) {
    await assert.rejects(client.ticket(`<<${JSON.stringify({ ...result.value, ...misfit })}>>`), /gen typescript/);
  }
});

test("drafts add up to the answer", async () => {
  const scenes = [1, 2].map((cast) => ({ text: "It sat.", cast }));
  const story = { "a/b~c": 'Once, in 東京, a "cat"\n', scenes };
  for (const address of [url, `${faulty}/trickle`]) {
    const [updates, asTheyCame] = [[], []] as [(Draft | Result<unknown>)[], unknown[]];
    for await (const update of new Client(address, token).story.drafts({ topic: `<<${JSON.stringify(story)}>>` })) {
      updates.push(update);
      asTheyCame.push(structuredClone(update));
    }
    const [last, result] = updates.slice(-2);
    assert(last?.outcome === "draft" && result?.outcome === "passed");
    assert.deepEqual([last.unchecked, result.value, updates], [story, story, asTheyCame]);
  }
});

test("drafts are withdrawn", async () => {
  const [last, result] = (await all(client.story.drafts({ topic: '<<{"a/b~c": "x", "scenes": []}>>' }))).slice(-2);
  assert.deepEqual(last, { outcome: "draft", unchecked: undefined });
  assert(result?.outcome === "failed");
  assert.equal(result.fallback?.["a/b~c"], "Nothing.");
});

test("drafts of a call that never starts", async () => {
  const [result] = await all(client.story.drafts({} as StoryInput));
  assert(result?.outcome === "failed" && result.ending === "bad_input");
});

test("a stream that is cut is an error", async () => {
  await assert.rejects(all(new Client(`${faulty}/cut`, token).deskSay.drafts("<<Hello there>>")), /lost before the result/);
});

test("queue", async () => {
  const [order, key] = [email(3), `鍵 ${crypto.randomUUID()}`];
  const id = await client.quote.submit(order, { key });
  assert.equal(await client.quote.submit(order, { key }), id);
  const result = await client.quote.wait(id);
  assert(result.success);
  assert.deepEqual([result.id, result.value.total], [id, 4.5]);
  await assert.rejects(client.story.wait(id), /one of quote/);
  await assert.rejects(client.quote.submit({} as QuoteInput), /not queued.*email/);
});

test("review", async () => {
  const hold = async () => (await client.quote(email(500), { context: { limit: 100 } })).id;
  const [corrected, rejected] = [await hold(), await hold()];
  await assert.rejects(client.quote.waitForReview(corrected, { signal: AbortSignal.timeout(100) }), { name: "TimeoutError" });
  const waiting = client.quote.waitForReview(corrected);
  await raw(`/v1/reviews/${corrected}`, { decision: "correct", value: { quantity: 50, price: 2, total: 100, ships: "2026-11-15" } });
  await raw(`/v1/reviews/${rejected}`, { decision: "reject", note: "Too many." });

  const [yes, no] = [await waiting, await client.quote.waitForReview(rejected)];
  assert(yes.accepted);
  assert.deepEqual([yes.status, yes.value.ships], ["corrected", new Day("2026-11-15")]);
  assert.deepEqual([no.accepted, no.note, "value" in no], [false, "Too many.", false]);
  await assert.rejects(client.quote.waitForReview((await client.quote(email())).id), /not held/);
});

test("feedback", async () => {
  const { id } = await client.quote(email());
  await client.quote.feedback(id, { right: false, value: { ships: new Day("2026-11-15") } });
  const { feedback } = await raw(`/v1/calls/${id}`);
  assert.deepEqual([feedback.right, feedback.value], [false, { ships: "2026-11-15" }]);
});

test("only a call with a key is retried, and the model is asked once", async () => {
  const lossy = new Client(`${faulty}/lose-first`, token);
  const result = await lossy.quote(email("$TIMES_ASKED"), { key: crypto.randomUUID() });
  assert(result.success);
  assert.equal(result.value.quantity, 1);
  await assert.rejects(lossy.quote(email()), /No answer came/);
});

test("a submit that got no answer can be repeated", async () => {
  const order = email("$TIMES_ASKED");
  const { key } = await new Client(`${faulty}/lose-first`, token, { retries: 0 }).quote.submit(order).catch((error) => error);
  await assert.rejects(client.quote.submit(email(), { key }), /different body/);
  const result = await client.quote.wait(await client.quote.submit(order, { key }));
  assert(result.success);
  assert.equal(result.value.quantity, 1);
});

test("waiting outlasts an outage", async () => {
  const { id } = await client.quote(email(500), { context: { limit: 100 } });
  const unlucky = new Client(`${faulty}/down-after-first`, token, { retries: 0 });
  await assert.rejects(unlucky.quote.waitForReview(id, { signal: AbortSignal.timeout(500) }), { name: "TimeoutError" });
});

test("settings that cannot be sent", async () => {
  for (const unusable of [new Client("localhost:1", token), new Client(url, "secret\nmore")]) {
    await assert.rejects(unusable.quote(email()), /must begin with http/);
  }
});

test("timeout and abort", async () => {
  assert.equal((await client.deskSay("<<$NEVER>>", { timeoutMs: 50 })).ending, "out_of_time");
  await assert.rejects(all(client.deskSay.drafts("<<$NEVER>>", { signal: AbortSignal.timeout(100) })), { name: "TimeoutError" });
});

test("refusals", async () => {
  await assert.rejects(new Client(url, "wrong").quote(email()), { name: "IntentdError", status: 401, message: /not know the token/ });
  for (const fault of ["html", "json"]) {
    await assert.rejects(new Client(`${faulty}/${fault}`, token).quote(email()), { status: 200, message: /not from intentd/ });
  }
});

// It sends each typed answer back as feedback. The Go test compares that with what the service gave.
test("samples", async () => {
  const ids = [];
  for (const { intent: name, input, context, reply } of JSON.parse(readFileSync("samples.json", "utf8"))) {
    const [, intent] = Object.entries(client).find(([key]) => key.toLowerCase() === name.replaceAll("-", "")) ?? assert.fail(name);
    const { verify, feedback }: Intent<unknown, unknown, object> = intent;
    const result = await verify(input, { context, reply });
    assert(result.success, name);
    await feedback(result.id, { right: true, value: result.value });
    ids.push(result.id);
  }
  writeFileSync("typescript-calls.json", JSON.stringify(ids));
});
