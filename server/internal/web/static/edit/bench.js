// What is typed, chosen and run for one file. All but the result outlasts a reload.

import { el } from "../dom.js";
import { Form } from "../form.js";
import { parse } from "../json.js";
import { recall, remember } from "./memory.js";

/**
 * @import { Buffer } from "./buffer.js"
 * @import { Choice, Draft } from "./types.d.ts"
 */

const LARGEST_FILE = 1 << 20;

/** @param {unknown} value */
const isLargeFile = (value) => typeof value === "string" && value.startsWith("data:") && value.length > LARGEST_FILE;

export class Bench {
  input = new Form("Input", "");
  context = new Form("Context", "for the checks; no model sees it");
  result = el("div.stack");
  /** @type {Choice} */
  choice = { source: "model", test: "", reply: "", judge: false };
  /** As of the last text that compiled. @type {Draft | null} */
  intent = null;
  /** @type {AbortController | null} */
  running = null;
  /** What the result on show came from. @type {{question: Record<string, unknown>, revision: string, tables: string} | null} */
  ran = null;
  /** The forms as JSON, as they last could be read. */
  #typed = { input: "", context: "" };

  /** @param {Buffer} buffer */
  constructor(buffer) {
    this.buffer = buffer;
  }

  /** @param {Draft} intent */
  fit(intent) {
    const { tests } = intent;
    this.input.fit(intent.input ?? { kind: "text" });
    this.context.fit(intent.context ?? { kind: "json" });
    this.context.element.hidden = !intent.context && !tests.some((test) => test.context);
    if (!this.intent) {
      const source = intent.model_problem && tests.some((test) => test.scripted) ? "test" : "model";
      const { input, context, choice } = recall(`bench:${this.buffer.path}`) ?? { ...tests[0], choice: { ...this.choice, source } };
      this.input.set(input ? parse(input) : undefined);
      this.context.set(context ? parse(context) : undefined);
      this.choice = choice;
    }
    if (!tests.some(({ name }) => name === this.choice.test)) this.choice.test = tests[0]?.name ?? "";
    this.intent = intent;
  }

  remember() {
    this.#typed = { input: this.input.peek() ?? this.#typed.input, context: this.context.peek() ?? this.#typed.context };
    const { input, context } = this.#typed;
    // A photo would take up the room that the browser has for unsaved edits.
    const light = input.length > LARGEST_FILE ? JSON.stringify(parse(input), (_, value) => (isLargeFile(value) ? undefined : value)) : input;
    remember(`bench:${this.buffer.path}`, { input: light, context, choice: this.choice });
  }

  /** Returns what to run. Marks a field that cannot be read, and throws. */
  order() {
    const { source, test } = this.choice;
    if (source === "test") return { source, test };
    return { ...this.choice, input: this.input.get(), context: this.context.element.hidden ? null : this.context.get() };
  }

  /** Returns all that bears on a run besides the files, by what to say if it changes. */
  question() {
    const { source, test, reply, judge } = this.choice;
    const isTest = source === "test";
    return {
      "the replies now come from elsewhere": source,
      "another test is chosen": isTest && test,
      "the input has changed": !isTest && this.input.peek(),
      "the context has changed": !isTest && this.context.peek(),
      "the reply has changed": source === "reply" && reply,
      "the choice of a judge has changed": !isTest && judge,
    };
  }

  /** Returns why the result on show no longer holds, or "". @param {Draft | undefined} now what the editor's text compiles to */
  staleness(now) {
    const { ran } = this;
    if (!ran) return "";
    if (now?.revision !== ran.revision) return "the intent has changed";
    if (now.tables !== ran.tables) return "the rows of a table have changed";
    return Object.entries(this.question()).find(([reason, value]) => value !== ran.question[reason])?.[0] ?? "";
  }
}
