// A finished run: its outcome, and then each attempt.

import { answer, finding } from "./answer.js";
import { count, disclosure, el, prose } from "./dom.js";
import { parse, pretty } from "./json.js";
import { failureList } from "./edit/tests.js";

const TONES = { passed: "good", review: "warn", failed: "bad" };

export function headline({ outcome, attempts }) {
  if (outcome === "review") return "Held for review";
  if (outcome === "failed") return attempts.length > 0 ? `Failed after ${count(attempts.length, "attempt")}` : "Failed with no answer";
  return attempts.length > 1 ? `Passed after ${count(attempts.length - 1, "repair")}` : "Passed";
}

export function timeline(run, onKeep) {
  const result = JSON.parse(run.result);
  const exact = parse(run.result);
  const requests = Map.groupBy(run.requests, (request) => request.attempt);
  const cutShort = result.issues.filter((issue) => issue.attempt === 0 || issue.attempt > result.attempts.length);
  return [
    el("div.outcome",
      el("div",
        el("h2", el(`span.dot.${TONES[result.outcome]}`), headline(result), run.scripted && el("span.badge.accent", "scripted")),
        el("p.muted", totals(result, run)),
      ),
      result.attempts.length > 0 && !run.scripted && el("button", { id: "keep", type: "button", onclick: onKeep }, "Keep as a test"),
    ),
    run.failures.length > 0 && el("div.note.bad", el("b", "The test expects something else"), failureList(run.failures)),
    el("ol.timeline",
      result.attempts.map((attempt, i) => attemptStep(attempt, run, result, requests.get(attempt.number))),
      cutShort.length > 0 && step("bad", "!", cutShort[0].attempt > 0 ? `Attempt ${cutShort[0].attempt}` : "Before any attempt", "stopped", "",
        el("div.note.bad", cutShort.map((issue) => finding(issue, "bad"))),
        requests.get(cutShort[0].attempt)?.map(requestDetails)),
      exact.adjustments.length > 0 && step(TONES[result.outcome], "±", "Adjustments", "", "", exact.adjustments.map(adjustment),
        result.outcome !== "failed" && answer(exact.value ?? exact.held, [])),
      exact.fallback !== null && step("neutral", "↳", "Fallback", "offered in place of an answer", "", answer(exact.fallback, [])),
    ),
    result.warnings.map((warning) => el("p.note.warn", prose(warning))),
    disclosure("The result as JSON", () => el("pre", pretty(exact))),
  ];
}

const tokens = (usage) => `${usage.input_tokens.toLocaleString("en")} tokens in, ${usage.output_tokens.toLocaleString("en")} out`;

function totals(result, { scripted, failures, requests }) {
  if (scripted) return `${failures.length === 0 ? "As the test expects. " : ""}No model was called.`;
  if (requests.length === 0) return "No model was called.";
  const cost = result.cost_usd === null ? "no price set" : `$${result.cost_usd.toLocaleString("en", { maximumSignificantDigits: 3 })}`;
  return [count(result.model_calls, "model call"), tokens(result.usage), cost, `${result.elapsed_ms.toLocaleString("en")} ms`].join(" · ");
}

function step(tone, marker, title, verdict, facts, ...content) {
  return el("li",
    el(`span.marker.${tone}`, { ariaHidden: true }, marker),
    el("div.stack.tight", el("div.heading", el("h3", title), el(`span.verdict.${tone}`, verdict), el("span.muted.facts", facts)), content),
  );
}

function attemptStep(attempt, run, result, requests = []) {
  const isLast = attempt.number === result.attempts.length;
  const [tone, verdict] =
    isLast && result.outcome === "review" ? ["warn", "waits for a person"]
    : attempt.passed ? ["good", result.judged ? "passed every check and the judge" : "passed every check"]
    : ["bad", isLast ? "not accepted" : "sent back for repair"];
  const read = run.answers[attempt.number - 1];
  const facts = run.scripted || requests.length === 0 ? "" : `${attempt.model} · ${tokens(attempt.usage)}`;
  return step(tone, String(attempt.number), `Attempt ${attempt.number}`, verdict, facts,
    answer(read ? parse(read) : attempt.raw_output, attempt.issues, tone),
    requests.map(requestDetails),
  );
}

function requestDetails(request) {
  const part = (title, text) => el("div.turn", el("span.label", title), el("pre", text));
  return disclosure(request.judge ? "The judge's request and reply" : "Request and reply", () => [
    request.turns.map((turn) => part(turn.role, turn.text)),
    request.reply && part(`reply from ${request.model}`, request.reply),
    request.body && disclosure("The exact request", () => part(`POST ${request.url}`, request.body)),
  ]);
}

function adjustment({ path, from, to, reason }) {
  const code = (value) => el("code", JSON.stringify(value));
  return el("p", el("b", path.slice(1) || "The answer"), " from ", code(from), " to ", code(to), ". ", el("span.muted", reason));
}

export function attemptList(text) {
  const result = JSON.parse(text);
  const run = { answers: parse(text).attempts.map((attempt) => (attempt.answer === null ? "" : JSON.stringify(attempt.answer))) };
  return el("ol.timeline", result.attempts.map((attempt) => attemptStep(attempt, run, result)));
}
