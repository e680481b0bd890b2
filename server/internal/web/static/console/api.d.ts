// What the service's routes give, as far as these pages read it.

import type { Issue, Json, Spec } from "../types.d.ts";

export type Params = Record<string, string | undefined>;

/** What a page's show() is given. It returns the page's content. */
export interface Visit {
  params: Params; // those of the address's fragment
  session: Session;
  intents: Intent[];
  signal: AbortSignal; // ends when the person leaves
}

export interface Session {
  name: string;
  pages: string[];
  trial_calls: number;
  fewest_earlier: number;
}

export interface Rollout {
  revision: string;
  state: "live" | "trial" | "rolled_back" | "rejected" | "past";
  proven?: string;
  share?: number;
  worse?: boolean;
  reason?: string;
  by?: string;
}

export interface Intent {
  name: string;
  disabled: boolean;
  rollout?: Rollout;
  problems: { severity: string; file: string; line: number; message: string }[];
  reviews?: { pending: number };
}

export interface Revision extends Rollout {
  since: string;
  calls: number;
  passed: number;
}

export interface Move {
  revision: string;
  checks_removed: string[];
  checks_changed: string[];
}

export interface Change {
  intent: string;
  revision: string;
  time: string;
}

export interface Held {
  id: string;
  intent: string;
  caller: string;
  time: string;
  tags: Record<string, string>;
  input: Json;
  context: Json;
  held: Json;
  issues: Issue[];
}

/** Where, in characters, the answer's `path` stands in the input's `source`. */
export interface Mark {
  path: string;
  source: string;
  start: number;
  end: number;
}

export interface HeldView {
  marks: Mark[];
  form: Spec | null;
  reads?: Record<string, string[]>;
}

export interface Sums {
  calls: number;
  passed: number;
  held: number;
  failed: number;
  first_attempt: number;
  checks: { check: string; failed: number; warned: number }[];
  input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
  unpriced: number;
  latency_ms: { p50: number; p95: number };
}

export interface Stats extends Sums {
  groups: (Sums & { key: string })[];
}

export interface Summary {
  id: string;
  time: string;
  intent: string;
  revision: string;
  caller: string;
  model: string;
  tags: Record<string, string>;
  outcome: "passed" | "review" | "failed";
  ending: string;
  failed_checks: string[];
  warned_checks: string[];
  attempts: number;
  model_calls: number;
  from_cache: boolean;
  usage: { input_tokens: number; output_tokens: number };
  cost_usd: number | null;
  elapsed_ms: number;
}

export interface Review {
  status: string;
  value: Json;
  by: string;
  at: string | null;
  note: string;
  overridden: Issue[];
}

export interface StoredCall {
  intent: string;
  summary: Summary | null;
  review: Review | null;
  content_kept: boolean;
  input: Json;
  context: Json;
  result: Json;
}

/** An intent as the Evaluate page needs it. */
export interface Subject {
  path: string;
  files: string[];
  revision: string;
  input: string[];
  output: string[];
  context: Spec | null;
}

export type Verdict = "right" | "wrong" | "held_right" | "held_wrong" | "failed" | "no_reply";

export interface ScoredRow {
  file: string;
  line: Json;
  verdict: Verdict;
  was?: Verdict;
  input: Json;
  mistakes: { field: string; expected: Json; actual: Json }[];
  failure_summary?: string;
}

export interface Rate {
  rate: number;
  low: number;
  high: number;
}

export interface Run {
  name: "saved" | "draft";
  right: number;
  wrong: number;
  held: number;
  held_right: number;
  held_wrong: number;
  failed: number;
  unlabelled: number;
  left: number;
  right_rate: Rate;
  wrong_rate: Rate;
  tokens: number;
  cost_usd: number | null;
  fields: Record<string, { right: number; wrong: number }>;
  checks: Record<string, { caught: number; false_alarms: number }>;
  // Of a run that is compared.
  comparison?: { conclusion: "better" | "worse" | "unclear" };
  better?: number[];
  worse?: number[];
  newly_wrong?: number[];
  worse_rows?: ScoredRow[];
}

export interface Report {
  runs: Run[];
  others: ScoredRow[];
  reviewed: { rows: number; skipped: number };
  stopped: string;
}
