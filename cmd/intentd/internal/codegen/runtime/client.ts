// A typed client for an intentd service. It needs `fetch` and nothing else.
// The types of the intents and Client are at the end.

export interface Issue {
  source: string;
  attempt: number;
  check: string;
  /** A JSON Pointer into the answer, or into bad input. */
  path: string;
  message: string;
  on_fail: string;
}

/** What every result has. */
export interface Report {
  id: string;
  intent: string;
  revision: string;
  /** Why the call ended, such as checks_failed or provider_down. */
  ending: string;
  /** Of every attempt, so a repaired answer has some. */
  issues: Issue[];
  warn_issues: Issue[];
  attempts: Record<string, unknown>[];
  adjustments: Record<string, unknown>[];
  steps?: Record<string, unknown>;
  provider: string;
  model: string;
  usage: Record<`${"input" | "output" | "cached" | "cache_write" | "reasoning"}_tokens`, number>;
  cost_usd: number | null;
  model_calls: number;
  judged: boolean;
  from_cache: boolean;
  elapsed_ms: number;
  tags: Record<string, string>;
  warnings: string[];
}

export interface Passed<Output> extends Report {
  outcome: "passed";
  success: true;
  value: Output;
}

export interface Held<Output> extends Report {
  outcome: "review";
  success: false;
  failure_summary: string;
  /** The answer that awaits a person. Do not act on it. */
  held: Output;
}

export interface Failed<Output> extends Report {
  outcome: "failed";
  success: false;
  failure_summary: string;
  fallback: Output | null;
}

export type Result<Output> = Passed<Output> | Held<Output> | Failed<Output>;

export interface Draft {
  outcome: "draft";
  /** The answer so far as plain JSON, or undefined if the drafts are withdrawn. Show it, and never act on it. */
  unchecked: unknown;
}

export type Review<Output> = { by: string; note: string } & (
  | { accepted: true; status: "approved" | "corrected"; value: Output; overridden: Issue[] }
  | { accepted: false; status: "rejected" | "expired" }
);

export interface Cancellable {
  /** Gives up when it is aborted, as by `AbortSignal.timeout(60_000)`. */
  signal?: AbortSignal;
}

export interface Options<Context> extends Cancellable {
  context?: Context;
  /** An idempotency key. Every repeat gets the first call's result, so the client retries on its own. */
  key?: string;
  tags?: Record<string, string>;
  judge?: boolean;
  /** It can only shorten the intent's own limit. */
  timeoutMs?: number;
}

export interface Feedback<Input, Context, Output> extends Cancellable {
  right: boolean;
  /** The right answer, or those of its fields that are known. */
  value?: Partial<Output>;
  input?: Input;
  context?: Context;
}

export interface Intent<Input, Context, Output> {
  /** Makes one checked call. One that fails is a result too. */
  (input: Input, options?: Options<Context>): Promise<Result<Output>>;
  /** Puts a reply obtained elsewhere through the same checks. */
  verify(input: Input, options: Options<Context> & { reply: string }): Promise<Result<Output>>;
  /** Yields the answer so far as it is written, and last the result. */
  drafts(input: Input, options?: Options<Context>): AsyncGenerator<Draft | Result<Output>, void>;
  /** Queues a call and returns its id. */
  submit(input: Input, options?: Options<Context>): Promise<string>;
  /** Returns the result of a queued call. */
  wait(id: string, options?: Cancellable): Promise<Result<Output>>;
  /** Returns what a person made of a held answer. */
  waitForReview(id: string, options?: Cancellable): Promise<Review<Output>>;
  /** Says whether a call's answer was right. */
  feedback(id: string, feedback: Feedback<Input, Context, Output>): Promise<void>;
}

export interface ClientOptions {
  /** How often to repeat a request that is safe to repeat. The default is 4. */
  retries?: number;
  fetch?: typeof fetch;
}

/** There is no result to give. */
export class IntentdError extends Error {
  override readonly name = "IntentdError";
  /** That of a refusal by the service. */
  readonly status: number | undefined;
  /** In seconds. */
  readonly retryAfter: number | undefined;
  /** The idempotency key of the request that failed. A repeat with it makes no second call. */
  key: string | undefined;

  constructor(message: string, details: { status?: number; retryAfter?: number | undefined; cause?: unknown } = {}) {
    super(message, details);
    this.status = details.status;
    this.retryAfter = details.retryAfter;
  }
}

/** A date with no time or zone. A Date cannot hold one: it falls on another day in another zone. */
export class Day {
  readonly year: number;
  /** From 1 to 12. */
  readonly month: number;
  readonly day: number;

  /** Takes a text such as "2026-11-15". */
  constructor(text: string) {
    const midnight = new Date(`${text}T00:00:00Z`);
    [this.year, this.month, this.day] = [midnight.getUTCFullYear(), midnight.getUTCMonth() + 1, midnight.getUTCDate()];
    if (Number.isNaN(this.day) || this.toString() !== text) throw new RangeError(`${text} is not a day such as 2026-11-15.`);
  }

  plusDays(days: number): Day {
    return new Day(new Date(Date.parse(this.toString()) + days * 86_400_000).toISOString().slice(0, 10));
  }

  toString(): string {
    return [this.year, this.month, this.day].map((part, i) => String(part).padStart(i === 0 ? 4 : 2, "0")).join("-");
  }

  toJSON(): string {
    return this.toString();
  }
}

/** An image or a PDF. dataUrl makes one. */
export type DataUrl = `data:${string}`;

export function dataUrl(content: Uint8Array, mediaType: `image/${"png" | "jpeg" | "gif" | "webp"}` | "application/pdf"): DataUrl {
  return `data:${mediaType};base64,${btoa(byteString(content))}`;
}

/** Returns one character for each byte, which is how btoa and headers take them. */
function byteString(bytes: Uint8Array): string {
  let text = "";
  for (let i = 0; i < bytes.length; i += 8192) text += Reflect.apply(String.fromCharCode, null, bytes.subarray(i, i + 8192));
  return text;
}

/** A type, for use at run time: anything, a scalar or a record by name, or a list or dictionary of a type. */
type Layout = null | string | ["list" | "dictionary", Layout];
type Records = Record<string, [field: string, layout: Layout, presence?: "required"][]>;
type Json = Record<string, unknown>;

interface Service extends ClientOptions {
  url: string;
  token: string | undefined;
  records: Records;
}

/** From JSON, or to it. */
interface Direction {
  scalar(value: unknown, type: string, name: string): unknown;
  misfit(value: unknown, name: string): unknown;
}

/** Returns a copy of the value, which is in the field of that name, with each scalar converted. */
function convert(value: unknown, layout: Layout, name: string, records: Records, direction: Direction): unknown {
  if (layout === null || value === null || value === undefined) return value;
  if (typeof layout !== "string") {
    if (typeof value !== "object" || Array.isArray(value) !== (layout[0] === "list")) return direction.misfit(value, name);
    const each = (item: unknown) => convert(item, layout[1], name, records, direction);
    return Array.isArray(value) ? value.map(each) : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, each(item)]));
  }
  const fields = records[layout];
  if (!fields) return direction.scalar(value, layout, name);
  if (typeof value !== "object" || Array.isArray(value)) return direction.misfit(value, name);
  const copy: Json = { ...value };
  for (const [field, inner, required] of fields) {
    const member = Object.hasOwn(copy, field) ? copy[field] : undefined;
    if (member !== null && member !== undefined) copy[field] = convert(member, inner, field, records, direction);
    else if (required) direction.misfit(member, field);
  }
  return copy;
}

function exact(integer: unknown, name: string): unknown {
  if (typeof integer === "number" && Math.abs(integer) > Number.MAX_SAFE_INTEGER) {
    throw new IntentdError(`\`${name}\` is past 2^53, where JavaScript rounds integers. Make that field a string in the intent's file.`);
  }
  return integer;
}

// Date finds a day in almost any text.
const spellings: Record<string, RegExp> = { date: /^\d{4}-\d\d-\d\d$/, "date-time": /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/i };

const reading: Direction = {
  scalar(value, type, name) {
    if (type === "integer" && Number.isInteger(value)) return exact(value, name);
    if (typeof value === type) return refuseNaN(name, value);
    const time = typeof value === "string" && spellings[type]?.test(value) ? Date.parse(value) : Number.NaN;
    if (Number.isNaN(time)) return reading.misfit(value, name);
    return type === "date" ? new Day(String(value)) : new Date(time);
  },
  misfit(_, name) {
    const advice = "If the intent was edited, run `intentd gen typescript` again.";
    throw new IntentdError(`\`${name}\` is missing from the answer, or does not fit this file. ${advice}`);
  },
};

const writing: Direction = {
  scalar(value, type, name) {
    if (!(value instanceof Date)) return type === "integer" ? exact(value, name) : value;
    if (Number.isNaN(value.getTime())) throw new IntentdError(`\`${name}\` is an Invalid Date.`);
    if (type === "date") throw new IntentdError(`\`${name}\` takes a Day, since the day of a Date depends on the time zone.`);
    return value.toISOString();
  },
  misfit: (value) => value, // the service says what is wrong with it
};

function refuseNaN(name: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new IntentdError(`\`${name}\` is ${value}, which JSON cannot hold.`);
  return value;
}

function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : milliseconds);
    signal?.addEventListener("abort", end);
  });
}

interface Exchange extends Cancellable {
  body?: Json;
  headers?: Record<string, string>;
  /** In place of the client's. */
  retries?: number | undefined;
}

/** An event stream is in events, and any other answer in json. */
type Answer = { status: number; json: Json; events?: ReadableStream<Uint8Array> };

function objectIn(text: string): Json {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

async function read(response: Response): Promise<Answer> {
  const { status, headers, body } = response;
  if (body && headers.get("Content-Type")?.startsWith("text/event-stream")) return { status, json: {}, events: body };
  const json = objectIn(await response.text());
  const { id, ending, state, detail } = json;
  // A call that failed is no refusal, whatever the status.
  if (typeof id === "string" && typeof (ending ?? state) === "string") return { status, json };
  const foreign = `The answer, with status ${status}, is not from intentd. Check the address, and any proxy before it.`;
  const retryAfter = Number(headers.get("Retry-After")) || undefined;
  throw new IntentdError(typeof detail === "string" && "status" in json ? detail : foreign, { status, retryAfter });
}

async function send(service: Service, path: string, { body, headers, retries = service.retries ?? 4, signal }: Exchange): Promise<Answer> {
  // The error of Headers would quote the token.
  if (!/^https?:\/\//i.test(service.url) || /[\r\n]/.test(service.token?.trimEnd() ?? "")) {
    throw new TypeError("The address must begin with http:// or https://, and a token cannot hold a line break.");
  }
  const url = new URL(`${service.url.replace(/\/+$/, "")}/v1/${path}`);
  const request = {
    method: body ? "POST" : "GET",
    headers: new Headers({ "Content-Type": "application/json", ...(service.token && { Authorization: `Bearer ${service.token}` }), ...headers }),
    body: body ? JSON.stringify(body, refuseNaN) : null,
    signal: signal ?? null,
  };
  for (let failures = 0; ; failures++) {
    try {
      return await read(await (service.fetch ?? fetch)(url, request));
    } catch (cause) {
      signal?.throwIfAborted();
      const error = cause instanceof IntentdError ? cause : new IntentdError(`No answer came from ${url.host}: ${cause}`, { cause });
      if (failures >= retries || ![undefined, 502, 503, 504].includes(error.status)) throw error;
      await pause(1000 * Math.min(error.retryAfter ?? 0.5 * 2 ** failures, 30), signal);
    }
  }
}

/** Yields the name and data of the events that have come, until the stream ends or breaks. */
async function* eventsOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<[string, Json][]> {
  const reader = stream.getReader();
  const decoder = new TextDecoder();
  let [unread, name] = ["", ""];
  try {
    for (;;) {
      const chunk = await reader.read().catch(() => undefined);
      if (!chunk?.value) return;
      const lines = decoder.decode(chunk.value, { stream: true }).split("\n");
      lines[0] = unread + lines[0];
      unread = lines.pop() ?? "";
      const events: [string, Json][] = [];
      for (const line of lines) {
        if (line.startsWith("event:")) name = line.slice(6).trim();
        if (line.startsWith("data:")) events.push([name, JSON.parse(line.slice(5))]);
      }
      yield events;
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

/** Earlier drafts stay as they were: it changes only copies, and notes them. */
function patched(node: unknown, [step, ...rest]: string[], event: { text?: string; value?: unknown }, copies: Set<unknown>): unknown {
  if (step === undefined) return "value" in event ? event.value : `${node ?? ""}${event.text ?? ""}`;
  const copy = copies.has(node) ? node : Array.isArray(node) ? node.slice() : { ...(node as Json) };
  copies.add(copy);
  const name = step.replaceAll("~1", "/").replaceAll("~0", "~");
  const value = patched(Object.getOwnPropertyDescriptor(copy, name)?.value, rest, event, copies);
  // An assignment would take a field named __proto__ for the prototype.
  return Object.defineProperty(copy, name, { value, writable: true, enumerable: true, configurable: true });
}

interface StoredCall {
  intent: string;
  state: string;
  result: Json;
  result_kept: boolean;
  content_kept: boolean;
  review: { status: string; value: unknown } | null;
}

/** Returns one intent of a service. Client has them all. */
export function intent<Input, Context, Output>(
  service: Service,
  name: string,
  layouts: Record<"input" | "context" | "output", Layout>,
): Intent<Input, Context, Output> {
  const answer = (value: unknown) => convert(value, layouts.output, "output", service.records, reading);
  const written = (value: unknown, part: keyof typeof layouts) => convert(value, layouts[part], part, service.records, writing);

  function result({ value, held, fallback, ...report }: Json): Result<Output> {
    const { outcome } = report;
    const part = outcome === "passed" ? { value: answer(value) } : outcome === "review" ? { held: answer(held) } : { fallback: answer(fallback) };
    return { ...report, ...part } as Result<Output>;
  }

  function start(action: "run" | "verify", input: Input, options: Options<Context> = {}, headers: Record<string, string> = {}): Promise<Answer> {
    const { context, key, timeoutMs, signal, ...more } = options;
    const timeout = timeoutMs === undefined ? undefined : `${timeoutMs}ms`;
    return send(service, `intents/${name.split("/").map(encodeURIComponent).join("/")}/${action}`, {
      body: { input: written(input, "input"), context: written(context, "context"), timeout, ...more },
      headers: key === undefined ? headers : { ...headers, "Idempotency-Key": byteString(new TextEncoder().encode(key)) },
      retries: key === undefined ? 0 : undefined,
      ...(signal && { signal }),
    }).catch((error) => {
      if (error instanceof IntentdError) error.key = key;
      throw error;
    });
  }

  async function poll(id: string, options: Cancellable, isSettled: (call: StoredCall) => boolean): Promise<StoredCall> {
    let retries: number | undefined;
    for (const began = performance.now(); ; await pause(Math.min(50 + (performance.now() - began) / 4, 5000), options.signal)) {
      const call = (await send(service, `calls/${encodeURIComponent(id)}`, { ...options, retries })).json as unknown as StoredCall;
      if (call.intent !== name) throw new IntentdError(`The call ${id} is one of ${call.intent}, and not of ${name}.`);
      if (call.state === "done" && isSettled(call)) return call;
      retries = Number.POSITIVE_INFINITY; // the address is right, so any outage will end
    }
  }

  const methods: Omit<Intent<Input, Context, Output>, never> = {
    verify: async (input, options) => result((await start("verify", input, options)).json),

    async *drafts(input, options) {
      const { json, events } = await start("run", input, options, { Accept: "text/event-stream" });
      if (!events) return yield result(json);
      let unchecked: unknown;
      for await (const batch of eventsOf(events)) {
        const copies = new Set();
        for (const [i, [kind, event]] of batch.entries()) {
          const { path, detail } = event;
          if (kind === "result") return yield result(event);
          if (kind === "error") throw new IntentdError(String(detail), { status: 500 });
          if (kind !== "draft" && kind !== "reset") continue;
          unchecked = kind === "draft" ? patched(unchecked, String(path).split("/").slice(1), event, copies) : undefined;
          // Events that come together make one draft, or a long list would be copied for each.
          if (kind === "draft" && batch[i + 1]?.[0] === "draft") continue;
          copies.clear();
          yield { outcome: "draft", unchecked };
        }
      }
      options?.signal?.throwIfAborted();
      throw new IntentdError("The connection was lost before the result came. If the call had a key, repeat it to get that result.");
    },

    async submit(input, options) {
      const { status, json } = await start("run", input, { ...options, key: options?.key || crypto.randomUUID() }, { Prefer: "respond-async" });
      const { id, failure_summary: reason } = json;
      if (status === 202) return String(id);
      throw new IntentdError(`The call was not queued: ${reason ?? "the service has no store, so it made the call at once."}`, { status });
    },

    async wait(id, options = {}) {
      const call = await poll(id, options, () => true);
      if (!call.result_kept) throw new IntentdError(`The service does not keep the answer of the call ${id}. That of a queued call is kept for a day.`);
      return result(call.result);
    },

    async waitForReview(id, options = {}) {
      const call = await poll(id, options, ({ review }) => review?.status !== "pending");
      if (!call.review) throw new IntentdError(`The call ${id} was not held for review.`);
      const { value, ...review } = call.review;
      const accepted = review.status === "approved" || review.status === "corrected";
      if (accepted && value === null && !call.content_kept) {
        throw new IntentdError(`The answer of the call ${id} was ${review.status}, but has since been erased.`);
      }
      return { ...review, accepted, ...(accepted && { value: answer(value) }) } as Review<Output>;
    },

    async feedback(id, { right, value, input, context, ...options }) {
      const body = { right, value: written(value, "output"), input: written(input, "input"), context: written(context, "context") };
      await send(service, `calls/${encodeURIComponent(id)}/feedback`, { ...options, body });
    },
  };
  return Object.assign(async (input: Input, options?: Options<Context>) => result((await start("run", input, options)).json), methods);
}
