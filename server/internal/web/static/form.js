// The form for a call's input or its context, which can also be typed as JSON.

import { AS_JSON, blank, control, firstField, Unreadable } from "./controls.js";
import { button, el, fill, prose } from "./dom.js";
import { steps } from "./json.js";

/** @import { Issue, Json, Spec } from "./types.d.ts" */

export class Form {
  element = el("section.stack.tight");
  #title;
  #spec = AS_JSON;
  #control = control(AS_JSON, undefined, "");
  /** The spec that is on show, as JSON. */
  #shown = "";
  #asJSON = false;
  #toggle = button(".quiet", "", () => this.#switchView());
  #body = el("div.field");

  /** @param {string} title @param {string} about */
  constructor(title, about) {
    this.#title = title;
    fill(this.element, el("div.heading", el("h2", title), el("span.muted", about), this.#toggle), this.#body);
  }

  /** Follows an edit to the schema, and keeps what has been typed. @param {Spec} spec */
  fit(spec) {
    this.#spec = spec;
    if (!this.#asJSON && JSON.stringify(spec) !== this.#shown) this.#rebuild();
  }

  /** @param {Json | undefined} value */
  set(value) {
    this.#control = control(this.#asJSON ? AS_JSON : this.#spec, value, this.#title);
    this.#shown = JSON.stringify(this.#spec);
    this.#toggle.textContent = this.#asJSON ? "Edit as a form" : "Edit as JSON";
    this.#toggle.hidden = this.#spec.kind === "json" && !this.#asJSON;
    fill(this.#body, this.#control.element);
  }

  /** Marks a field that cannot be read, and throws. */
  get() {
    const value = this.#read();
    const unclear = [...this.element.querySelectorAll("input")].find((input) => input.validity.customError);
    if (unclear) throw this.#marked(new Unreadable(unclear, unclear.validationMessage));
    return value === undefined ? blank(this.#spec) : value;
  }

  /** Returns what is filled in as JSON, "" if nothing is, or null while a field cannot be read. */
  peek() {
    try {
      return JSON.stringify(this.#control.get()) ?? "";
    } catch {
      return null;
    }
  }

  /** Shows each issue beside the field that it concerns, in place of earlier ones. @param {Pick<Issue, "path" | "message">[]} issues */
  mark(issues) {
    for (const old of this.element.querySelectorAll(".finding")) old.remove();
    for (const issue of issues) this.#at(issue.path).after(el("span.finding.bad", prose(issue.message)));
  }

  /** Puts the caret in a field. @param {string} pointer */
  focus(pointer) {
    firstField(this.#at(pointer)).focus();
  }

  /** @param {string} pointer */
  #at(pointer) {
    return steps(pointer).reduce((made, step) => made.child?.(step) ?? made, this.#control).element;
  }

  #read() {
    try {
      return this.#control.get();
    } catch (error) {
      throw error instanceof Unreadable ? this.#marked(error) : error;
    }
  }

  /** @param {Unreadable} error */
  #marked(error) {
    this.mark([]);
    error.element.after(el("span.finding.bad", { role: "alert" }, prose(error.message)));
    return error;
  }

  #switchView() {
    this.#asJSON = !this.#asJSON;
    if (!this.#rebuild()) this.#asJSON = !this.#asJSON;
  }

  /** Leaves the form as it is while a field cannot be read. */
  #rebuild() {
    try {
      this.set(this.#read());
      return true;
    } catch {
      return false;
    }
  }
}
