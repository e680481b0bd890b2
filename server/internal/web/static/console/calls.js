// The list of calls, and one call's timeline.

/** @import {Params, Session, StoredCall, Summary, Visit} from "./api.d.ts" */

import { answer } from "../answer.js";
import { button, count, el, fill, prose, sentence } from "../dom.js";
import { get, getExact } from "../service.js";
import { attemptList } from "../timeline.js";
import { dollars, duration, moment, origin, whole } from "./format.js";
import { badge, card, filter, link, pageHead, table, tiles } from "./parts.js";
import { facts, source } from "./source.js";

const OUTCOMES = { passed: ["good", "Passed"], review: ["warn", "Held"], failed: ["bad", "Failed"] };

/** @type {Record<string, string>} */
const ENDINGS = {
  checks_failed: "no attempt passed the checks",
  stopped: "a check stopped it",
  refused: "the model refused",
  missing_fact: "the app left out a fact",
  bad_input: "the input did not fit",
  provider_down: "no model replied",
  provider_rejected: "the provider refused the request",
  provider_setup: "a bad key, model name or quota",
  unjudged: "the judge gave no verdict",
  aborted: "a validator could not run",
  out_of_time: "it ran out of time",
  over_limit: "it went over a limit",
  cancelled: "the app hung up",
  disabled: "the intent is switched off",
  unavailable: "the intent's file does not load",
  setup: "a model, price or validator is missing",
  panic: "a fault in the program",
};

/** @param {Summary} call */
const outcome = (call) => [badge(OUTCOMES[call.outcome]), " ", el("span.muted", ENDINGS[call.ending])];

/** @param {Summary} call */
const checksOf = (call) => [...new Set([...call.failed_checks, ...call.warned_checks])].join(", ");

/** Lists the calls that the page's params choose, the newest first. @param {Params} params @param {string} since @param {Session} session */
export async function callList(params, since, session) {
  const { intent, check, ...others } = params;
  const list = el("div.stack.tight", { tabIndex: -1 });
  /** @param {Summary} call */
  const row = (call) => [
    session.pages.includes("review") ? link("activity", { ...params, call: call.id }, moment(call.time)) : moment(call.time),
    call.intent, outcome(call), checksOf(call), duration(call.elapsed_ms), dollars(call.cost_usd),
  ];
  /** @param {string[]} cursors one for each page after the first */
  const turnTo = async (cursors) => {
    const { calls, next } = await get("console/calls", { intent, check, since, outcome: params.outcome, before: cursors.at(-1) });
    /** @param {string} label @param {string[]} to */
    const turn = (label, to) => button("", label, () => turnTo(to).then(() => list.focus()));
    fill(list,
      calls.length > 0 ? table("Calls", ["When", "Intent", "Outcome", "Checks that fired", ">Time", ">Cost"], calls.map(row)) : el("p.muted", "There are no such calls."),
      el("div.actions", cursors.length > 0 && turn("Newer", cursors.slice(0, -1)), next && turn("Older", [...cursors, next])));
  };
  await turnTo([]);
  // It is below the charts, so a person who has just chosen a check is taken to it.
  return el(`section.card.stack.tight${check ? ".focus-first" : ""}`, { tabIndex: -1 },
    el("div.page-head",
      el("h2", check ? ["Calls in which ", el("code", check), " fired"] : "Latest calls"),
      check && link("activity", { ...others, intent }, "Show all calls"),
      filter("activity", params, "outcome", "Outcome", [["", "Any outcome"], ...Object.entries(OUTCOMES).map(([key, [, name]]) => [key, name])])),
    list);
}

/** @param {Visit} visit */
export async function showCall({ params: { call: id = "", ...params }, signal }) {
  /** @type {StoredCall} */
  const exact = await getExact(`v1/calls/${encodeURIComponent(id)}`);
  /** @type {StoredCall} */
  const { intent, summary, review, content_kept } = JSON.parse(JSON.stringify(exact));
  const head = pageHead(`A call to ${intent}`, link("activity", params, "Back to Activity"));
  if (!summary) return [head, el("p.muted", "It has not ended yet, or is older than the store keeps calls.")];
  const { usage } = summary;
  const about = [moment(summary.time), summary.model, ...origin(summary)];
  return [
    head,
    el("p", outcome(summary), " ", el("span.muted", about.filter(Boolean).join(" · "), " · revision ", link("revisions", { intent }, summary.revision))),
    tiles([
      ["Attempts", whole(summary.attempts), summary.from_cache ? "from the cache" : count(summary.model_calls, "model call")],
      ["Tokens", whole(usage.input_tokens + usage.output_tokens), `${whole(usage.input_tokens)} in, ${whole(usage.output_tokens)} out`],
      ["Cost", dollars(summary.cost_usd), summary.cost_usd === null ? "no price is set" : ""],
      ["Time", duration(summary.elapsed_ms)],
    ]),
    content_kept
      ? el("div.pair",
        card("Source", source(exact.input, [], signal), facts(exact.context, signal)),
        card("What happened", attemptList(JSON.stringify(exact.result))))
      : card("What happened",
        el("p", checksOf(summary) ? `These checks fired: ${checksOf(summary)}.` : "No check fired."),
        el("p.muted", prose("Its input and answers are not kept. To keep those of every call, set `store: {keep_content: all}` in intentd.yaml."))),
    review && card("Review", review.status === "pending"
      ? el("p", link("review", { intent }, "It waits for a person."))
      : [
        el("p", sentence(review.status), review.by && ` by ${review.by}`, review.at && `, ${moment(review.at)}`, "."),
        review.note && el("p.passage", review.note),
        review.status === "corrected" && answer(exact.review?.value ?? null, review.overridden, "warn"),
      ]),
  ];
}
