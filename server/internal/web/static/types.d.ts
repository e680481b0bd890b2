// The types that the pages share. Only the type checker reads this.

/** A number as it was written. */
export interface RawNumber {
  readonly rawJSON: string;
}

export type Json = null | boolean | string | number | RawNumber | Json[] | JsonObject;
export type JsonObject = { [name: string]: Json };

/** What an element can be filled with. Whatever is falsy is left out. */
export type Content = Node | string | false | 0 | null | undefined | Content[];

/** The element that a selector such as "input.code" makes. */
export type ElementOf<Selector extends string> = Selector extends `${infer Tag}.${string}`
  ? ElementOf<Tag>
  : Selector extends keyof HTMLElementTagNameMap
    ? HTMLElementTagNameMap[Selector]
    : HTMLElement;

export interface Issue {
  source: string;
  attempt: number;
  message: string;
  path: string;
  check: string;
  on_fail: string;
  /** The fields that its rule reads, where that is known. */
  fields?: string[];
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
}

export interface Attempt {
  number: number;
  model: string;
  passed: boolean;
  judged: boolean;
  raw_output: string;
  answer: Json;
  usage: Usage;
  issues: Issue[];
  warn_issues: Issue[];
}

export interface Adjustment {
  path: string;
  from: Json;
  to: Json;
  reason: string;
  derived?: boolean;
}

export interface Result {
  intent: string;
  outcome: "passed" | "review" | "failed";
  ending: string;
  value: Json;
  held: Json;
  fallback: Json;
  issues: Issue[];
  warn_issues: Issue[];
  attempts: Attempt[];
  unfinished_attempt?: Attempt;
  adjustments: Adjustment[];
  steps?: Record<string, Result | Result[] | null>;
  usage: Usage;
  cost_usd: number | null;
  model_calls: number;
  elapsed_ms: number;
  warnings: string[];
  failure_summary: string | null;
}

/** One request to a model. */
export interface SentRequest {
  step: string;
  attempt: number;
  judge: boolean;
  model: string;
  turns: { role: string; text: string }[];
  url: string;
  body: string;
  reply: string;
}

/** How a form asks for one value. */
export interface Spec {
  kind: "text" | "date" | "date-time" | "file" | "number" | "choice" | "list" | "object" | "json";
  name?: string;
  required?: boolean;
  nullable?: boolean;
  description?: string;
  note?: string;
  choices?: string[];
  item?: Spec;
  fields?: Spec[];
}

export interface Control {
  element: HTMLElement;
  /** Gives undefined while the control is empty. Throws if what it holds cannot be read. */
  get(): Json | undefined;
  /** Only a control that holds others has this. */
  child?(step: string): Control | undefined;
}

declare global {
  interface JSON {
    rawJSON(text: string): RawNumber;
    isRawJSON(value: unknown): value is RawNumber;
    parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): Json;
  }
}
