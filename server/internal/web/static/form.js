// The form for a call's input or its context, which can also be typed as JSON.

import { blank, control, valueOr } from "./controls.js";
import { button, el, fill, say } from "./dom.js";
import { steps } from "./json.js";

const AS_JSON = { kind: "json" };

export class Form {
  element = el("section.stack.tight");
  #title;
  #spec;
  #control;
  #asJSON = false;
  #toggle = button(".quiet", "", () => this.#switchView());
  #error = el("p.note.bad", { role: "alert", hidden: true });
  #body = el("div.field");

  constructor(title, about) {
    this.#title = title;
    fill(this.element, el("div.heading", el("h2", title), el("span.muted", about), this.#toggle), this.#body, this.#error);
  }

  /** Follows an edit to the schema, and keeps what has been typed. */
  fit(spec) {
    if (JSON.stringify(spec) === JSON.stringify(this.#spec)) return;
    this.#spec = spec;
    if (!this.#asJSON) this.#rebuild();
  }

  set(value) {
    this.#control = control(this.#asJSON ? AS_JSON : this.#spec, value, this.#title);
    this.#toggle.textContent = this.#asJSON ? "Edit as a form" : "Edit as JSON";
    this.#toggle.hidden = this.#spec.kind === "json" && !this.#asJSON;
    fill(this.#body, this.#control.element);
    say(this.#error, "");
  }

  /** Throws if typed JSON cannot be read. */
  get() {
    return valueOr(this.#control, blank(this.#spec));
  }

  /** Shows each issue beside the field that it concerns, in place of earlier ones. */
  mark(issues) {
    for (const old of this.element.querySelectorAll(".finding")) old.remove();
    for (const issue of issues) {
      const concerned = steps(issue.path).reduce((made, step) => made.child?.(step) ?? made, this.#control);
      concerned.element.after(el("span.finding.bad", issue.message));
    }
  }

  focus(pointer) {
    const { element } = steps(pointer).reduce((made, step) => made.child?.(step) ?? made, this.#control);
    (element.querySelector("input, textarea, select") ?? element).focus();
  }

  #switchView() {
    this.#asJSON = !this.#asJSON;
    if (!this.#rebuild()) this.#asJSON = !this.#asJSON;
  }

  #rebuild() {
    try {
      this.set(this.#control?.get());
      return true;
    } catch (error) {
      say(this.#error, error.message);
      return false;
    }
  }
}
