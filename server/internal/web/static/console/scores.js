// What an evaluation came to, and the rows behind that.

/** @import {Content, Json} from "../types.d.ts" */
/** @import {Rate, Report, Run, ScoredRow} from "./api.d.ts" */

import { count, disclosure, el, prose, sentence } from "../dom.js";
import { isObject, parse } from "../json.js";
import { dollars, percent, whole } from "./format.js";
import { badge, card, notice, table } from "./parts.js";
import { source } from "./source.js";

const VERDICTS = {
  right: ["good", "right"],
  wrong: ["bad", "wrong, and passed"],
  held_right: ["warn", "held, though right"],
  held_wrong: ["warn", "held, and wrong"],
  failed: ["neutral", "failed"],
  no_reply: ["neutral", "without a reply"],
};

/** @param {Run} run */
const scored = (run) => run.right + run.wrong + run.held + run.failed;

/** @param {Run} run */
const gotWorse = (run) => (run.worse?.length ?? 0) + (run.newly_wrong?.length ?? 0);

/** @param {string} text the report, as JSON @param {AbortSignal} signal */
export function scores(text, signal) {
  /** @type {Report} */
  const { runs, reviewed, stopped } = JSON.parse(text);
  const exact = /** @type {Report} */ (/** @type {unknown} */ (parse(text))); // for the rows' own numbers
  const run = runs[runs.length - 1];
  const worse = gotWorse(run);
  return [
    stopped ? notice("bad", `Stopped with ${count(run.left, "row")} left`, el("p", prose(sentence(stopped)))) : conclusion(run, reviewed),
    scored(run) > 0 && card("Figures", totals(runs)),
    rowList("Rows that got worse", exact.runs.at(-1)?.worse_rows ?? [], worse, signal),
    rowList(worse > 0 ? "Other rows that are not right" : "Rows that are not right", exact.others, scored(run) - run.right - worse, signal),
    el("div.pair", fields(run), checks(run)),
  ];
}

/** @param {Run} run @param {Report["reviewed"]} reviewed */
function conclusion(run, reviewed) {
  const measured = `${whole(run.right)} of ${count(scored(run), "row")} right${run.held_right > 0 ? `, and ${whole(run.held_right)} more right but held` : ""}`;
  const passed = [
    run.wrong > 0 ? `${count(run.wrong, "wrong answer")} passed every check.` : "No wrong answer passed.",
    run.held > 0 ? ` ${count(run.held, "answer")} would be held for review.` : "",
  ].join("");
  const remarks = [
    reviewed.rows > 0 && `Answers from Review: ${whole(reviewed.rows)}.`,
    reviewed.skipped > 0 && `Decisions left out, as rejected or no longer fitting the intent: ${whole(reviewed.skipped)}.`,
    run.unlabelled > 0 && `Rows left out for want of a right answer: ${whole(run.unlabelled)}.`,
  ].map((remark) => remark && el("p.muted", remark));
  if (!run.comparison) return notice(run.right === scored(run) ? "good" : run.wrong > 0 ? "warn" : "neutral", measured, el("p", passed), remarks);

  const better = run.better?.length ?? 0;
  const [tone, title] = {
    better: ["good", "Your edit is clearly better"],
    worse: ["bad", "Your edit is clearly worse"],
    unclear: ["neutral", "Your edit is not clearly better or worse"],
  }[run.comparison.conclusion];
  const doubt = run.comparison.conclusion === "unclear" && better + gotWorse(run) > 0 ? ", which could be chance" : "";
  return notice(tone, title, el("p", `${count(better, "row")} got better and ${whole(gotWorse(run))} worse${doubt}. With it, ${measured}. ${passed}`), remarks);
}

/** @param {Run[]} runs */
function totals(runs) {
  /** @param {number} n @param {Rate} rate */
  const share = (n, { rate, low, high }) => [el("b", whole(n)), ` · ${percent(rate)} `, el("span.muted", `likely ${Math.round(100 * low)}–${Math.round(100 * high)}%`)];
  /** @param {string} label @param {(run: Run) => Content} of */
  const line = (label, of) => [label, ...runs.map(of)];
  return table("Figures", ["Rows", ...runs.map(({ name }) => (name === "saved" ? ">Saved file" : ">Your edit"))], [
    line("Right", (run) => share(run.right, run.right_rate)),
    line("Wrong, and passed", (run) => share(run.wrong, run.wrong_rate)),
    line("Held for review", (run) => (run.held > 0 ? `${whole(run.held_right)} right, ${whole(run.held_wrong)} wrong` : "0")),
    line("Failed", (run) => whole(run.failed)),
    line("Tokens used", (run) => whole(run.tokens)),
    line("Cost", (run) => dollars(run.cost_usd)),
  ]);
}

/** @param {Json} value */
const plain = (value) => (value === null ? "(no value)" : typeof value === "string" ? value : JSON.stringify(value));

/** @param {string} title @param {ScoredRow[]} rows @param {number} all how many such rows there are @param {AbortSignal} signal */
function rowList(title, rows, all, signal) {
  /** @param {ScoredRow} row */
  const item = ({ file, line, verdict, was, input, mistakes, failure_summary }) => {
    const glimpse = (isObject(input) ? Object.values(input) : [input]).map(plain).filter((text) => !text.startsWith("data:")).join(" · ");
    return el("li.stack.tight",
      el("div.heading",
        el("h3", file ? `Row ${plain(line)} of ${file}` : "From Review"), badge(VERDICTS[verdict]), was && was !== verdict && el("span.muted", `was ${VERDICTS[was][1]}`)),
      el("p.glimpse", glimpse.slice(0, 200)),
      mistakes.length > 0 && table("Mistakes", ["Field", "Should be", "The model gave"], mistakes.map(({ field, expected, actual }) => [field, plain(expected), plain(actual)])),
      failure_summary && el("p.muted", failure_summary),
      disclosure("The whole input", () => source(input, [], signal)));
  };
  return rows.length > 0 && card(title, rows.length < all && el("p.muted", `The first ${rows.length} of ${whole(all)}.`), el("ol.history", rows.map(item)));
}

/** @param {Run} run */
function fields(run) {
  const all = Object.entries(run.fields).sort(([, a], [, b]) => b.wrong - a.wrong);
  return run.right + run.wrong > 0 && card("Fields of the answers that passed",
    table("Fields", ["Field", ">Right", ">Wrong"], all.map(([name, { right, wrong }]) => [name, whole(right), whole(wrong)])));
}

/** @param {Run} run */
function checks(run) {
  const fired = Object.entries(run.checks).filter(([, { caught, false_alarms }]) => caught + false_alarms > 0);
  return fired.length > 0 && card("Checks that fired",
    table("Checks", ["Check", ">On a wrong answer", ">On a right one"], fired.map(([name, { caught, false_alarms }]) => [name, whole(caught), whole(false_alarms)])));
}
