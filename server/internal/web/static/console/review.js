// The Review page: one held answer at a time, beside what it came from.

/** @import {Held, HeldView, Review, StoredCall, Visit} from "./api.d.ts" */
/** @import {Json} from "../types.d.ts" */
/** @typedef {{decision: string, note: string, value?: Json}} Decision */
/** @typedef {{note: string, correction?: string}} Draft what is typed and not yet saved; the correction is JSON */

import { answer, finding } from "../answer.js";
import { Unreadable } from "../controls.js";
import { button, el, fill, messageOf, prose, say } from "../dom.js";
import { recall, remember } from "../edit/memory.js";
import { Form } from "../form.js";
import { parse } from "../json.js";
import { pendingIn, showWaiting } from "../nav.js";
import { CONFLICT, get, post, Refusal, refusedWith, UNAUTHORIZED } from "../service.js";
import { ago, moment, origin, whole } from "./format.js";
import { Inbox } from "./inbox.js";
import { Keys } from "./keys.js";
import { filter, namesOf, pageHead } from "./parts.js";
import { emphasize, facts, source } from "./source.js";

// A decision cannot be undone, so a second press or click must not decide the next answer unseen.
const SETTLE_MS = 300;
const POLL_MS = 3000;

/** @param {Held} held */
const draftKey = ({ id }) => `review:${id}`;

/** @param {Visit} visit */
export async function show({ params, intents, signal }) {
  const own = pendingIn(intents.filter(({ name }) => !params.intent || name === params.intent));
  const desk = new Desk(new Inbox(params.intent, own), pendingIn(intents) - own, signal);
  await desk.showCurrent();
  const choices = namesOf(intents.filter(({ name, reviews }) => reviews || name === params.intent));
  return el("div.review",
    pageHead("Review", desk.position, filter("review", params, "intent", "Intent", [["", "All intents"], ...choices])),
    desk.news,
    desk.element,
  );
}

class Desk {
  element = el("div.desk", { tabIndex: -1 });
  position = el("span.muted.position");
  news = el("p.news.muted", { role: "status" });
  #inbox;
  #elsewhere;
  #signal;
  #showing = new AbortController();
  #busy = false;
  #advancedAt = -Infinity;

  /** @param {Inbox} inbox @param {number} elsewhere how many answers wait outside it @param {AbortSignal} signal */
  constructor(inbox, elsewhere, signal) {
    this.#inbox = inbox;
    this.#elsewhere = elsewhere;
    this.#signal = signal;
  }

  get #isReady() {
    return !this.#busy && performance.now() - this.#advancedAt >= SETTLE_MS;
  }

  async showCurrent() {
    this.#showing.abort();
    const current = await this.#inbox.current().catch((error) => {
      fill(this.element, el("div.empty", el("p", prose(messageOf(error))), button("", "Try again", () => this.showCurrent())));
      throw error;
    });
    if (this.#signal.aborted) return;
    this.#showing = new AbortController();
    const { place, waiting } = this.#inbox;
    showWaiting(waiting + this.#elsewhere);
    this.position.textContent = current ? `${whole(place)} of ${whole(waiting)} waiting, oldest first` : "";
    if (current) return this.#showHeld(current.held, current.view);
    fill(this.element, el("div.empty",
      el("h2", "Nothing waits for you"),
      el("p", prose("An answer comes here when it fails a rule that has `on_fail: review` or `retry_then_review`."))));
    setTimeout(() => this.#signal.aborted || this.showCurrent(), POLL_MS);
  }

  /** @param {Held} held @param {HeldView} view */
  #showHeld(held, { marks, form, reads = {} }) {
    const issues = held.issues.map((issue) => ({ ...issue, fields: Object.hasOwn(reads, issue.check) ? reads[issue.check] : [] }));
    const signal = AbortSignal.any([this.#signal, this.#showing.signal]);
    const given = el("section.card.stack.tight.given", { tabIndex: 0, ariaLabel: "Source" },
      el("div.heading", el("h2", "Source"), marks.length > 0 && el("span.muted", "The answer's values are highlighted.")),
      source(held.input, marks, signal),
      facts(held.context, signal));
    const flagged = issues.flatMap(({ path, fields }) => path || fields);
    const body = el("div.stack.tight");
    body.onpointerover = ({ target }) => {
      const path = target instanceof Element && target.closest("[data-path]")?.getAttribute("data-path");
      emphasize(given, path ? [path] : flagged);
    };
    const actions = el("div.actions.decide");
    const error = el("p.note.bad", { role: "alert", hidden: true });
    /** @type {Draft} */
    const draft = recall(draftKey(held)) ?? { note: "" };
    /** @param {Partial<Draft>} change */
    const keep = (change) => remember(draftKey(held), Object.assign(draft, change).note || draft.correction ? draft : null);
    const note = el("input", { id: "note", maxLength: 10_000, autocomplete: "off", value: draft.note });
    note.oninput = () => keep({ note: note.value });
    const keys = new Keys(note, () => this.#isReady, signal);
    const rest = () => this.element.focus({ preventScroll: true }); // from where single keys work
    note.onkeydown = (event) => {
      if (event.key === "Escape") event.stopPropagation(); // which would also drop a correction
      if (event.key === "Enter" || event.key === "Escape") rest();
    };
    fill(this.element, given, el("section.card.stack.tight.verdict-pane", { ariaLabel: "Answer" },
      el("div.heading", el("h2", held.intent), el("span.muted", { title: moment(held.time) }, [ago(held.time), ...origin(held)].join(" · "))),
      el("div.note.warn.reasons", issues.map((issue) => finding(issue, "warn"))),
      body,
      !form && el("p.muted", "This answer cannot be corrected: the text that gave it was never saved, or no longer loads. Save the intent, and run it again."),
      el("label.field", el("span.label", "Note ", el("span.muted", "optional"), el("kbd", { ariaHidden: "true" }, "N")), note),
      error,
      actions));

    /** @param {string} decision @param {Form} [correction] */
    const decide = async (decision, correction) => {
      try {
        await this.#decide(held, { decision, value: correction?.get(), note: note.value });
      } catch (refusal) {
        if (refusedWith(refusal, UNAUTHORIZED)) throw refusal;
        const found = refusal instanceof Refusal ? refusal.issues : [];
        const isUnreadable = refusal instanceof Unreadable;
        say(error, isUnreadable || found.length > 0 ? "The correction is not saved. Mend what is marked above." : messageOf(refusal));
        if (isUnreadable) refusal.element.focus();
        if (found.length === 0) return;
        correction?.mark(found);
        correction?.focus(found[0].path);
      }
    };
    const read = () => {
      say(error, "");
      fill(body, answer(held.held, issues, "warn"));
      keep({ correction: undefined });
      fill(actions,
        keys.button(".primary", "Approve", "a", () => decide("approve")),
        form && keys.button("", "Correct", "c", correct),
        keys.button("", "Reject", "r", () => decide("reject")),
        keys.button(".quiet.apart", "Back", "k", () => this.#move(-1)),
        keys.button(".quiet", "Skip", "j", () => this.#move(1)));
      rest();
    };
    const correct = () => {
      const correction = new Form("Correct the answer", "");
      correction.fit(form ?? { kind: "json" });
      correction.set(draft.correction ? parse(draft.correction) : held.held);
      correction.element.oninput = () => keep({ correction: correction.peek() ?? draft.correction });
      fill(body, draft.correction && el("p.note.warn.unsaved", "This is the correction that you began. It is not saved yet."), correction.element);
      fill(actions, keys.button(".primary", "Save the correction", "ctrl+enter", () => decide("correct", correction)), keys.button("", "Cancel", "escape", read));
      correction.focus(flagged[0] ?? "");
    };
    if (form && draft.correction) correct();
    else read();
    requestAnimationFrame(() => emphasize(given, flagged));
  }

  /** @param {1 | -1} by */
  async #move(by) {
    if (this.#busy) return;
    this.#inbox.move(by);
    fill(this.news);
    await this.#advance();
  }

  async #advance() {
    this.#busy = true;
    try {
      await this.showCurrent();
    } finally {
      this.#busy = false;
    }
    this.#advancedAt = performance.now();
    scrollTo(0, 0);
  }

  /** @param {Held} held @param {Decision} decision */
  async #decide(held, decision) {
    if (!this.#isReady) return;
    this.#busy = true;
    try {
      /** @type {{review: Review}} */
      const { review } = await post(`v1/reviews/${held.id}`, decision);
      const broken = review.status === "corrected" ? [...new Set(review.overridden.map((issue) => `\`${issue.check}\``))] : [];
      const remark = broken.length > 0 ? ` It stands although it fails ${broken.join(" and ")}.` : "";
      fill(this.news, prose(`The last answer is ${review.status}.${remark}`));
    } catch (error) {
      if (!refusedWith(error, CONFLICT)) throw error;
      fill(this.news, el("b.verdict.warn", "Your decision was not taken. "), await firstDecision(held).catch(() => "") || messageOf(error));
    } finally {
      this.#busy = false;
    }
    remember(draftKey(held), null);
    this.#inbox.drop();
    await this.#advance();
  }
}

/** Says who was quicker, if anyone was. @param {Held} held */
async function firstDecision({ id }) {
  /** @type {StoredCall} */
  const { review } = await get(`v1/calls/${id}`);
  return review?.at ? `That answer was already ${review.status}${review.by && ` by ${review.by}`}, ${moment(review.at)}. The first decision stands.` : "";
}
