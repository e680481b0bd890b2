// A run while it lasts: its steps, what was sent back, and the answer as it is written.

import { answer, finding } from "../answer.js";
import { el, fill } from "../dom.js";
import { at, parse, put, steps } from "../json.js";
import { entry } from "../timeline.js";

/**
 * @import { Json } from "../types.d.ts"
 * @import { Progress } from "./types.d.ts"
 */

export class Live {
  element = el("ol.timeline.live");
  /** The entries so far, by their title. @type {Map<string, HTMLElement>} */
  #entries = new Map();
  /** @type {Json | undefined} */
  #draft;
  #attempt = 0;
  #isDue = false;

  /** @param {string} kind @param {Progress} event */
  take(kind, { attempt, issues, path, text, value, step, done, of }) {
    this.#attempt = attempt;
    if (kind === "draft") {
      this.#draft = put(this.#draft, steps(path), value ? parse(value) : `${at(this.#draft, path) ?? ""}${text}`);
    } else if (kind === "step") {
      const title = `Step ${step}`;
      this.#entries.set(title, entry(done < of ? "accent" : "good", "›", title, `${done} of ${of} answered`, "", done < of && el("progress", { value: done, max: of, ariaLabel: title })));
    } else if (kind === "findings") {
      const found = this.#draft === undefined ? el("div.note.bad", issues.map((issue) => finding(issue, "bad"))) : answer(this.#draft, issues, "bad");
      this.#entries.set(`Attempt ${attempt}`, entry("bad", String(attempt), `Attempt ${attempt}`, "not accepted", "", found));
    } else {
      this.#draft = undefined;
    }
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  }

  #draw() {
    this.#isDue = false;
    const title = `Attempt ${this.#attempt}`;
    const isAsking = [...this.#entries.keys()].every((other) => other !== title && !other.startsWith("Step"));
    fill(this.element, [...this.#entries.values()], isAsking && (this.#draft === undefined
      ? entry("accent", String(this.#attempt), title, "under way", "")
      : entry("accent", String(this.#attempt), title, "a draft, not checked yet", "", el("div.stack.tight.draft", answer(this.#draft, [])))));
  }
}
