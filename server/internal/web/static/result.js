// Reads the result of a call, and says in words how it ended.

import { count } from "./dom.js";
import { parse } from "./json.js";

/** @import { Result } from "./types.d.ts" */

export const TONES = { passed: "good", review: "warn", failed: "bad" };

/** Reads a result whose own figures are numbers, and whose answers keep theirs as written. @param {string} text */
export const readResult = (text) => withAnswersOf(JSON.parse(text), parse(text));

/** @param {Result} result @param {Result} exact @returns {Result} */
function withAnswersOf(result, exact) {
  const { value, held, fallback, adjustments } = exact;
  const exactAttempts = attemptsOf(exact);
  for (const [i, attempt] of attemptsOf(result).entries()) attempt.answer = exactAttempts[i].answer;
  const exactCalls = stepCalls(exact);
  for (const [i, call] of stepCalls(result).entries()) withAnswersOf(call, exactCalls[i]);
  return Object.assign(result, { value, held, fallback, adjustments });
}

/** @param {Result} result */
const stepCalls = (result) => Object.values(result.steps ?? {}).flatMap((calls) => calls ?? []);

/** Returns the attempts that had a reply, with one that was cut short. @param {Result} result */
export const attemptsOf = ({ attempts, unfinished_attempt }) => (unfinished_attempt ? [...attempts, unfinished_attempt] : attempts);

/** Returns the issues that ended a call outside any attempt that had a reply. @param {Result} result */
export const haltsOf = (result) =>
  result.issues.filter(({ attempt, on_fail }) => on_fail === "stop" && (attempt === 0 || attempt > attemptsOf(result).length));

/** Returns why a call did not pass, or what it warns of if it did. @param {Result} result */
export function reasonsOf(result) {
  if (result.outcome === "passed") return result.warn_issues;
  const halts = haltsOf(result);
  return halts.length > 0 ? halts : (attemptsOf(result).at(-1)?.issues ?? []);
}

/** @param {Result} result @returns {number} */
const repairsOf = (result) => stepCalls(result).reduce((sum, call) => sum + repairsOf(call), Math.max(result.attempts.length - 1, 0));

/** @param {Result} result */
export function headline(result) {
  const { outcome, ending, attempts, warn_issues } = result;
  if (outcome === "review") return "Held for review";
  if (outcome === "passed") {
    const repairs = repairsOf(result);
    return `Passed${repairs > 0 ? ` after ${count(repairs, "repair")}` : ""}${warn_issues.length > 0 ? ` with ${count(warn_issues.length, "warning")}` : ""}`;
  }
  const after = attempts.length > 0 && !result.steps ? ` after ${count(attempts.length, "attempt")}` : "";
  if (ending === "cancelled") return `Stopped${after}`;
  if (result.steps) return attempts.length > 0 ? "Failed" : "Failed in a step";
  if (result.unfinished_attempt) return "Failed before the answer was fully checked";
  return `Failed${after || " with no answer"}`;
}
