// What happened in a call: its steps, or each of its attempts.

import { answer, finding } from "./answer.js";
import { count, disclosure, el } from "./dom.js";
import { members, put, steps } from "./json.js";
import { attemptsOf, haltsOf, headline, readResult, TONES } from "./result.js";

/**
 * @import { Adjustment, Attempt, Content, Json, Result, SentRequest, Usage } from "./types.d.ts"
 * @typedef {object} Extras what is known of a call besides its result
 * @property {SentRequest[]} [requests]
 * @property {Record<string, Record<string, string[]>>} [reads] the fields that each rule reads, by intent
 * @property {boolean} [scripted]
 * @property {boolean} [hasSteps] which the result does not tell if a test stood in for them
 * @property {string} [step] the call's place within the whole
 */

// Of a step's many calls, this many that did not pass at once are shown open.
const MOST_OPEN = 3;

/** @param {string} result as JSON @param {Extras} extras */
export const attemptList = (result, extras = {}) => timeline(readResult(result), extras);

/** @param {Result} result @param {Extras} extras @returns {HTMLElement} */
function timeline(result, extras) {
  const hasSteps = Boolean(result.steps || extras.hasSteps);
  const halts = haltsOf(result);
  const adjusted = result.adjustments.filter(({ derived }) => !derived);
  const released = result.value ?? result.held;
  return el("ol.timeline",
    hasSteps ? stepEntries(result, extras) : attemptsOf(result).map((attempt) => attemptEntry(attempt, result, extras)),
    halts.length > 0 && entry("bad", "!", hasSteps ? "The whole" : halts[0].attempt > 0 ? `Attempt ${halts[0].attempt}` : "Before any attempt", "stopped", "",
      el("div.note.bad", halts.map((issue) => finding(issue, "bad"))),
      requestsOf(halts[0].attempt, extras).map(requestDetails)),
    adjusted.length > 0 && entry(TONES[result.outcome], "±", "Adjustments", "", "", adjusted.map(adjustment), released !== null && !hasSteps && answer(released, [])),
    result.fallback !== null && entry("neutral", "↳", "Fallback", "offered in place of an answer", "", answer(result.fallback, [])),
  );
}

/** @param {Usage} usage */
export const tokens = (usage) => `${usage.input_tokens.toLocaleString("en")} tokens in, ${usage.output_tokens.toLocaleString("en")} out`;

/** @param {string} tone @param {string} marker @param {string} title @param {string} verdict @param {string} facts @param {...Content} content */
export function entry(tone, marker, title, verdict, facts, ...content) {
  return el("li",
    el(`span.marker.${tone}`, { ariaHidden: true }, marker),
    el("div.stack.tight", el("div.heading", el("h3", title), el(`span.verdict.${tone}`, verdict), el("span.muted.facts", facts)), content),
  );
}

/** @param {number} attempt @param {Extras} extras */
const requestsOf = (attempt, { requests = [], step = "" }) => requests.filter((request) => request.step === step && request.attempt === attempt);

/** @param {Attempt} attempt @param {Result} result @returns {[string, string]} a tone and a verdict */
function verdictOn(attempt, result) {
  const isLast = attempt === attemptsOf(result).at(-1);
  if (attempt === result.unfinished_attempt) return ["bad", "not fully checked"];
  if (isLast && result.outcome === "review") return ["warn", "waits for a person"];
  if (!attempt.passed) return ["bad", isLast && haltsOf(result).length === 0 ? "not accepted" : "sent back for repair"];
  return ["good", attempt.warn_issues.length > 0 ? "passed, with a warning" : attempt.judged ? "passed every check and the judge" : "passed every check"];
}

/** @param {Attempt} attempt @param {Result} result @param {Extras} extras */
function findingsOn(attempt, { intent }, { reads }) {
  const byRule = new Map(Object.entries(reads?.[intent] ?? {}));
  return [...attempt.issues, ...attempt.warn_issues].map((issue) => ({ ...issue, fields: byRule.get(issue.check) }));
}

/** Adds the fields that were worked out with `from`, which the rules saw too. @param {Json} value @param {Result} result */
const withDerived = (value, { adjustments }) =>
  adjustments.filter(({ derived }) => derived).reduce((whole, { path, to }) => put(whole, steps(path), to), value);

/** @param {Attempt} attempt @param {Result} result @param {Extras} extras */
function attemptEntry(attempt, result, extras) {
  const [tone, verdict] = verdictOn(attempt, result);
  const read = attempt === attemptsOf(result).at(-1) ? withDerived(attempt.answer, result) : attempt.answer;
  const facts = extras.scripted || !attempt.model ? "" : `${attempt.model} · ${tokens(attempt.usage)}`;
  return entry(tone, String(attempt.number), `Attempt ${attempt.number}`, verdict, facts,
    answer(read ?? attempt.raw_output, findingsOn(attempt, result, extras), tone),
    requestsOf(attempt.number, extras).map(requestDetails),
  );
}

/** @param {Result} result @param {Extras} extras */
function stepEntries(result, extras) {
  const [whole] = attemptsOf(result);
  const made = new Map(Object.entries(result.steps ?? {}));
  const answers = new Map(members(whole?.answer));
  const entries = [...new Set([...answers.keys(), ...made.keys()])].map((name) =>
    made.has(name) ? stepEntry(name, made.get(name) ?? [], extras) : entry("neutral", "›", `Step ${name}`, "scripted", "", answer(answers.get(name) ?? null, [])));
  if (!whole) return entries;
  const [tone, verdict] = verdictOn(whole, result);
  const value = result.value ?? result.held ?? withDerived(null, result) ?? "";
  return [entries, entry(tone, "=", "The whole answer", verdict, "", answer(value, findingsOn(whole, result, extras), tone))];
}

/** @param {string} name @param {Result | Result[]} calls @param {Extras} extras */
function stepEntry(name, calls, extras) {
  /** @param {Result} call @param {number} i */
  const within = (call, i) => timeline(call, { ...extras, hasSteps: false, step: `${extras.step ?? ""}/${name}/${i}` });
  const title = `Step ${name}`;
  if (!Array.isArray(calls)) return entry(TONES[calls.outcome], "›", title, headline(calls).toLowerCase(), calls.intent, within(calls, 0));
  if (calls.length === 0) return entry("neutral", "›", title, "skipped", "");

  const outcomes = calls.map(({ outcome }) => outcome);
  const worst = outcomes.includes("failed") ? "failed" : outcomes.includes("review") ? "review" : "passed";
  const notable = calls.filter((call) => call.ending !== "cancelled" && call.issues.length + call.warn_issues.length > 0).slice(0, MOST_OPEN);
  const items = calls.map((call, i) =>
    Object.assign(disclosure(`Item ${i + 1}: ${headline(call).toLowerCase()}`, () => within(call, i)), { open: calls.length === 1 || notable.includes(call) }));
  const passed = outcomes.filter((outcome) => outcome === "passed").length;
  return entry(TONES[worst], "›", title, `${passed} of ${count(calls.length, "call")} passed`, calls[0].intent, items);
}

/** Shows a text that may scroll, and so must be in reach of the keyboard. @param {string} title @param {string} text */
export const passage = (title, text) => el("div.turn", el("span.label", title), el("pre", { tabIndex: 0 }, text));

/** @param {SentRequest} request */
function requestDetails(request) {
  return disclosure(request.judge ? "The judge's request and reply" : "Request and reply", () => [
    request.turns.map((turn) => passage(turn.role, turn.text)),
    request.reply && passage(`reply from ${request.model}`, request.reply),
    request.body && disclosure("The exact request", () => passage(`POST ${request.url}`, request.body)),
  ]);
}

/** @param {Adjustment} adjustment */
function adjustment({ path, from, to, reason }) {
  return el("p", el("b", path.slice(1) || "The answer"), " from ", el("code", JSON.stringify(from)), " to ", el("code", JSON.stringify(to)), ". ", el("span.muted", reason));
}
