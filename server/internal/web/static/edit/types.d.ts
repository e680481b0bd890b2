// What the playground's routes answer. Only the type checker reads this.

import type { Issue, SentRequest, Spec } from "../types.d.ts";

export interface DiskFile {
  text: string;
  /** "" if there is no such file. */
  hash: string;
}

export interface ListedIntent {
  name: string;
  path: string;
  state: "live" | "off" | "rejected" | "broken";
  revision: string;
}

export interface Listing {
  intents: ListedIntent[];
  others: { shared?: string[]; table?: string[]; copy?: string[] };
}

export interface Problem {
  severity: "error" | "warning";
  file: string;
  line: number;
  column: number;
  end_column: number;
  message: string;
  help?: string;
  intents: string[];
}

export interface Failure {
  line: number;
  message: string;
  expected: string;
  actual: string;
}

export interface Test {
  name: string;
  scripted: boolean;
  input: string;
  context: string;
  failures: Failure[];
}

export interface Draft {
  revision: string;
  tables: string;
  steps: string[];
  input?: Spec;
  context?: Spec;
  tests: Test[];
  model: string;
  model_problem: string;
}

export interface Report {
  kind: "intent" | "shared" | "table" | "copy";
  problems: Problem[];
  intent?: Draft;
  used_by: string[];
  breaks: string[];
  with: string[];
  served?: string;
}

export interface Transcript {
  id: string;
  revision: string;
  tables: string;
  scripted: boolean;
  result: string;
  requests: SentRequest[];
  failures: Failure[];
  reads: Record<string, Record<string, string[]>>;
}

export interface Progress {
  attempt: number;
  issues: Issue[];
  path: string;
  text: string;
  value: string;
  step: string;
  done: number;
  of: number;
}

export interface Item {
  label: string;
  suffix: string;
  detail: string;
  meaning: string;
}

export interface Choices {
  typed: string;
  rest: string;
  items: Item[];
}

export interface Answers {
  list: Listing;
  read: DiskFile;
  save: { hash: string };
  rename: object;
  delete: object;
  compare: { mine: number[]; theirs: number[] };
  check: Report;
  complete: Choices;
  stop: object;
  keep: { text: string; line: number; input_file: string };
}

/** What is chosen in the Run pane. */
export interface Choice {
  source: string;
  test: string;
  reply: string;
  judge: boolean;
}
