// Talks to the server, and says in one place when it does not answer.

import { byId, say } from "../dom.js";

/** @import { Answers, Progress, Transcript } from "./types.d.ts" */

// Reading and saving a file take no time, unless the server hangs. The rest compiles intents and runs their tests.
const QUICK = ["list", "read", "save", "stop"];
const QUICK_MS = 8000;
const SLOW_MS = 60_000;

const NO_ANSWER = "intentd is not answering. Your edits are still here. If it has stopped, start `intentd dev` again.";

/** The server gave no answer. The banner says so until it gives one. */
export class Offline extends Error {
  constructor() {
    super(NO_ANSWER);
    say(byId("offline"), NO_ANSWER);
  }
}

/** The server said no, in words fit to show. */
export class Refusal extends Error {
  /** @param {{status: number, detail: string}} problem */
  constructor({ status, detail }) {
    super(detail);
    this.isConflict = status === 409;
  }
}

/** @returns {never} */
function lost() {
  throw new Offline();
}

/** @param {string} endpoint @param {object} body @param {AbortSignal} signal */
async function post(endpoint, body, signal) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
  const response = await fetch(`/playground/${endpoint}`, request).catch(lost);
  say(byId("offline"), "");
  if (!response.ok) throw new Refusal(await response.json().catch(lost));
  return response;
}

/**
 * @template {keyof Answers} Endpoint
 * @param {Endpoint} endpoint
 * @returns {Promise<Answers[Endpoint]>}
 */
export async function call(endpoint, body = {}) {
  const response = await post(endpoint, body, AbortSignal.timeout(QUICK.includes(endpoint) ? QUICK_MS : SLOW_MS));
  return response.json().catch(lost);
}

/**
 * Makes a run, and tells of its events as they come. A run that is stopped still has a transcript.
 * @param {object} body
 * @param {AbortSignal} stop
 * @param {(kind: string, event: Progress) => void} tell
 * @returns {Promise<Transcript>}
 */
export async function run(body, stop, tell) {
  const key = crypto.randomUUID();
  const hangUp = new AbortController();
  const askToStop = () => call("stop", { key }).catch(() => hangUp.abort());
  stop.onabort = askToStop;
  const response = await post("run", { ...body, key }, hangUp.signal);
  if (stop.aborted) askToStop(); // the first request may have come before the run
  const reader = (response.body ?? lost()).pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value = lost() } = await reader.read().catch(lost);
    const events = (rest + value).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of events) {
      const [, kind, data] = /^event: (\w+)\ndata: (.*)$/s.exec(event) ?? [];
      if (kind === "transcript") return JSON.parse(data);
      if (kind) tell(kind, JSON.parse(data));
    }
  }
}
