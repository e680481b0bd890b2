// The held answers that wait, oldest first, and a person's place among them.

/** @import {Held, HeldView} from "./api.d.ts" */

import { get, getExact } from "../service.js";

const PAGE = 20;

export class Inbox {
  #intent;
  /** @type {Held[]} */
  #items = [];
  #at = 0;
  /** @type {string | null} null once the last page is in */
  #next = "";
  /** @type {Map<string, Promise<HeldView>>} */
  #views = new Map();

  /** @param {string | undefined} intent @param {number} waiting how many there are in all */
  constructor(intent, waiting) {
    this.#intent = intent;
    this.waiting = waiting;
  }

  get place() {
    return this.#at + 1;
  }

  /** Returns the answer at hand and its view, or null if none waits. */
  async current() {
    while (this.#at >= this.#items.length && this.#next !== null) await this.#load();
    if (this.#items.length === 0) { // more may have come meanwhile
      this.#next = "";
      await this.#load();
    }
    if (this.#at >= this.#items.length) this.#at = 0;
    this.waiting = this.#next === null ? this.#items.length : Math.max(this.waiting, this.#items.length + 1);
    const [held, following] = this.#items.slice(this.#at);
    if (following) this.#viewOf(following);
    return held ? { held, view: await this.#viewOf(held) } : null;
  }

  /** @param {1 | -1} by */
  move(by) {
    this.#at = Math.max(0, this.#at + by);
  }

  /** Drops the answer at hand, which has been decided. */
  drop() {
    const [held] = this.#items.splice(this.#at, 1);
    this.#views.delete(held.id);
    this.waiting--;
  }

  async #load() {
    const { reviews, next } = await getExact("v1/reviews", { intent: this.#intent, after: this.#next, limit: PAGE });
    this.#items.push(...reviews);
    this.#next = next;
  }

  /** An answer can be decided without its marks and its form, so a failure only leaves those out. @param {Held} held */
  #viewOf({ id }) {
    const view = this.#views.get(id) ?? get(`console/reviews/${id}`).catch(() => ({ marks: [], form: { kind: "json" } }));
    this.#views.set(id, view);
    return view;
  }
}
