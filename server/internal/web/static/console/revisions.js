// The Revisions page: what an intent has been, what serves now, and the way back.

/** @import {Intent, Move, Revision, Session, Visit} from "./api.d.ts" */

import { button, count, disclosure, el, fill, messageOf, prose, sentence } from "../dom.js";
import { CONFLICT, get, post, refusedWith } from "../service.js";
import { moment, percent } from "./format.js";
import { badge, chosenIntent, confirmed, empty, filter, link, namesOf, notice, pageHead, reload } from "./parts.js";

const STATES = {
  live: ["good", "Live"],
  trial: ["accent", "On trial"],
  rolled_back: ["warn", "Rolled back"],
  rejected: ["bad", "Rejected"],
  past: ["neutral", "Earlier"],
};

/** @type {HTMLElement | null} of a move: shown once, on the page that follows it */
let outcome = null;

/** @param {Visit} visit */
export async function show({ params, intents, session }) {
  const intent = chosenIntent(params, intents);
  if (!intent) return empty("No intents yet", "Each saved version of an intent's file shows up here.");
  /** @type {{revisions: Revision[]}} */
  const { revisions } = await get("v1/revisions", { intent: intent.name });
  const loaded = revisions.filter(({ state }) => state !== "rejected");
  const moved = outcome;
  outcome = null;
  return el("div.stack.narrow",
    pageHead("Revisions", filter("revisions", { intent: intent.name }, "intent", "Intent", namesOf(intents))),
    moved,
    standing(intent, loaded, session),
    revisions.length > 0 && el("ol.card.history", revisions.map((revision) => entry(intent, revision, loaded[loaded.indexOf(revision) + 1]))),
  );
}

/** @param {Revision | undefined} revision */
const record = (revision) => (revision?.calls ? `${percent(revision.passed, revision.calls)} of ${count(revision.calls, "call")} passed` : "no calls yet");

/**
 * Says what serves now, and offers what can be done about it.
 * @param {Intent} intent @param {Revision[]} revisions @param {Session} session
 */
function standing(intent, revisions, { trial_calls, fewest_earlier }) {
  const { revision = "", state, proven = "", share, worse, reason } = intent.rollout ?? {};
  /** @param {string} id */
  const named = (id) => revisions.find((one) => one.revision === id);
  const errors = intent.problems.filter(({ severity }) => severity === "error");
  /** @param {string} label */
  const promote = (label) => button(".primary", label, () => move(intent, "promote", revision));
  const parts = [
    intent.disabled && notice("warn", "It is switched off", el("p", prose("Its file says `disabled: true`, so it takes no calls."))),
    errors.length > 0 && notice("bad", revision ? "The last edit was rejected, and the version before it still serves" : "Its file has never loaded",
      errors.map(({ file, line, message }) => el("p", el("b", line ? `${file}, line ${line}: ` : ""), prose(message)))),
  ];
  if (state === "trial") {
    const ifWorse = (named(proven)?.calls ?? 0) < fewest_earlier && !share
      ? `The revision before it had under ${fewest_earlier} calls, too few to compare with, so passing less often will not roll the edit back.`
      : "If it passes clearly less often, it is rolled back by itself.";
    const otherwise = share ? "It keeps this share until you promote it." : `The trial ends after ${trial_calls} answered calls.`;
    parts.push(notice(worse ? "warn" : "accent", share ? `An edit is on trial with ${percent(share)} of the calls` : "An edit is on trial",
      el("p", `With the edit: ${record(named(revision))}. Without it: ${record(named(proven))}.`),
      el("p", worse ? reason : `${ifWorse} ${otherwise}`),
      el("p.muted", "A trial sees only what the checks see, so it cannot spot a wrong answer that passes them."),
      el("div.actions", promote("Promote the edit"), button("", "Roll it back", () => move(intent, "rollback", proven)))));
  } else if (state === "rolled_back") {
    parts.push(notice("warn", "The last edit was rolled back",
      el("p", reason, prose(` Revision \`${proven}\` serves until the file changes again. The edit is still in the file, so undo it there too.`)),
      el("div.actions", promote("Promote the edit after all"))));
  } else if (state === "live" && worse) {
    parts.push(notice("warn", "The last edit fares badly", el("p", reason, " It stays until someone undoes it or goes back to an earlier revision.")));
  } else if (state === "live" && errors.length === 0 && !intent.disabled) {
    parts.push(notice("good", "The file's own revision gets all calls", el("p", `So far: ${record(named(revision))}. `, link("activity", { intent: intent.name }, "See its activity"))));
  }
  return parts;
}

/** @param {Intent} intent @param {Revision} revision @param {Revision | undefined} before */
function entry(intent, revision, before) {
  const { revision: id, state, since, reason, by } = revision;
  const isRejected = state === "rejected";
  const canReturn = !isRejected && intent.rollout && id !== intent.rollout.revision && id !== intent.rollout.proven;
  /** @param {string} older */
  const later = (older) => {
    const place = el("div.stack.tight", el("p.muted", "Loading…"));
    difference(intent.name, older, id).then((content) => fill(place, content), (error) => fill(place, el("p.note.bad", prose(messageOf(error)))));
    return place;
  };
  return el("li.stack.tight",
    el("div.heading",
      el("h2", moment(since)), badge(state === "past" && id === intent.rollout?.proven ? ["neutral", "Stands by"] : STATES[state]), el("code", id), !isRejected && el("span.muted", record(revision)),
      canReturn && button(".quiet", "Go back to this", () => move(intent, "rollback", id))),
    isRejected && el("p.muted", "It never served, and its text is not kept."),
    reason && el("p", reason, by && el("span.muted", ` (${by})`)),
    !isRejected && before && disclosure("What changed", () => later(before.revision)),
    !isRejected && disclosure("Its files", () => later("")),
  );
}

/**
 * Shows the lines that differ. With no older revision, that is all of them, unmarked.
 * @param {string} intent @param {string | undefined} older @param {string} newer
 */
async function difference(intent, older, newer) {
  /** @type {{files: {path: string, diff: string}[]}} */
  const { files } = await get("console/diff", { intent, old: older, new: newer });
  /** @param {string} text */
  const line = (text) => {
    if (text.startsWith("@@")) return older && el("span.skip", `from line ${/\+(\d+)/.exec(text)?.[1]}`);
    return older ? el(text[0] === "+" ? "ins" : text[0] === "-" ? "del" : "span", text) : el("span", text.slice(1));
  };
  /** @param {string} diff */
  const shown = (diff) => diff.slice(diff.indexOf("\n@@") + 1, -1).split("\n").filter((text) => !text.startsWith("\\"));
  return files.map(({ path, diff }) => [el("p.label", path), el("pre.diff", { tabIndex: 0 }, shown(diff).map(line))]);
}

/** @param {Intent} intent @param {"promote" | "rollback"} action @param {string} target */
async function move({ name, rollout }, action, target) {
  const serving = rollout?.state === "rolled_back" || target === rollout?.revision ? rollout?.proven : rollout?.revision;
  const isPromotion = action === "promote";
  const agreed = await confirmed(`Give all calls of ${name} to ${target}?`, isPromotion ? "Promote" : "Roll back",
    el("p.muted", "It holds at once and changes no file. Lines with a minus go, and lines with a plus come."),
    el("div.stack.tight", await difference(name, serving, target)));
  if (!agreed) return;
  outcome = await post(`v1/${action}`, { intent: name, revision: target }).then(moveNote, (error) => {
    if (!refusedWith(error, CONFLICT)) throw error;
    return el("p.note.bad.focus-first", { tabIndex: -1 }, prose(sentence(messageOf(error))));
  });
  reload();
}

/** @param {Move} move */
function moveNote({ revision, checks_removed, checks_changed }) {
  const loosened = checks_removed.length + checks_changed.length > 0;
  return el(`div.note.focus-first.${loosened ? "warn" : "good"}`, { tabIndex: -1 },
    el("p", prose(`All calls now go to \`${revision}\`.`)),
    checks_removed.length > 0 && el("p", `These checks no longer run: ${checks_removed.join(", ")}.`),
    checks_changed.length > 0 && el("p", prose(`These differ, and may let more through: ${checks_changed.join(", ")}.`)));
}
