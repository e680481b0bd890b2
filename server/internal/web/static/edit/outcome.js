// A finished run: what was run, what came of it and why, and then its timeline.

import { finding } from "../answer.js";
import { count, disclosure, el, prose } from "../dom.js";
import { parse, pretty } from "../json.js";
import { attemptsOf, headline, reasonsOf, TONES } from "../result.js";
import { attemptList, passage, tokens } from "../timeline.js";
import { failureList } from "./tests.js";

/**
 * @import { Result } from "../types.d.ts"
 * @import { Choice, Transcript } from "./types.d.ts"
 * @typedef {{run: Transcript, result: Result, choice: Choice, hasSteps: boolean}} Finished
 */

const MOST_REASONS = 3;

/** A test is judged by what it expects, whatever came of its call. @param {Finished} finished */
export function verdict({ run, result, choice }) {
  if (choice.source !== "test" || result.ending === "cancelled") return { tone: TONES[result.outcome], words: headline(result) };
  return run.failures.length > 0 ? { tone: "bad", words: "The test fails" } : { tone: "good", words: `${headline(result)}, as the test expects` };
}

/** @param {Finished} finished @param {() => void} onKeep */
export function outcome(finished, onKeep) {
  const { run, result, choice, hasSteps } = finished;
  const { tone, words } = verdict(finished);
  const wasStopped = result.ending === "cancelled";
  const reasons = wasStopped ? [] : reasonsOf(result);
  const subject = { model: "The input above", reply: "A pasted reply" }[choice.source] ?? `The test “${choice.test}”`;
  const warned = result.warn_issues.map(({ message }) => message);
  return [
    el("div.outcome",
      el("div",
        el("h2", el(`span.dot.${tone}`), words, run.scripted && el("span.badge.accent", "scripted")),
        el("p.muted", `${subject} · ${totals(result, run)}`),
      ),
      attemptsOf(result).length > 0 && !run.scripted && !wasStopped && el("button", { id: "keep", type: "button", onclick: onKeep }, "Keep as a test"),
    ),
    reasons.length > 0 && el("div.stack.tight.reasons",
      reasons.slice(0, MOST_REASONS).map((issue) => finding(issue, TONES[result.outcome])),
      reasons.length > MOST_REASONS && el("p.muted", `And ${reasons.length - MOST_REASONS} more, below.`)),
    run.failures.length > 0 && !wasStopped && el("div.note.bad", failureList(run.failures)),
    result.warnings.filter((warning) => !warned.includes(warning)).map((warning) => el("p.note.warn", prose(warning))),
    attemptList(run.result, { ...run, hasSteps }),
    disclosure("The result as JSON", () => passage("", pretty(parse(run.result)))),
  ];
}

/** @param {Result} result @param {Transcript} run */
function totals(result, { scripted, requests }) {
  if (scripted || requests.length === 0) return "no model was called";
  const cost = result.cost_usd === null ? "no price set" : `$${result.cost_usd.toLocaleString("en", { maximumSignificantDigits: 3 })}`;
  return [count(result.model_calls, "model call"), tokens(result.usage), cost, `${result.elapsed_ms.toLocaleString("en")} ms`].join(" · ");
}
