// The list of problems under the editor.

import { button, byId, count, el, fill, listed, prose, say, sentence } from "../dom.js";

/** @import { Problem, Report } from "./types.d.ts" */

/** @param {Report} report @param {string} path of the open file @param {(problem: Problem) => void} goTo */
export function showProblems(report, path, goTo) {
  const { problems } = report;
  const errors = problems.filter((problem) => problem.severity === "error").length;
  const warnings = problems.length - errors;
  const needsOthers = errors === 0 && report.breaks.length > 0;
  const summary =
    report.kind === "copy" ? "A copy is not checked"
    : needsOthers ? "Needs your other changes saved too"
    : [errors && count(errors, "error"), warnings && count(warnings, "warning")].filter(Boolean).join(", ") || "No problems";
  if (byId("problem-count").textContent !== summary) {
    const tone = report.kind === "copy" ? "neutral" : errors ? "bad" : warnings || needsOthers ? "warn" : "good";
    fill(byId("problem-count"), el(`span.dot.${tone}`), summary);
  }
  say(byId("checked-with"), report.with.length > 0 ? `Checked and run with your unsaved changes to ${listed(report.with)}.` : "");

  /** @param {Problem} problem */
  const place = ({ file, line }) => (file === path ? (line ? `Line ${line}` : "File") : line ? `${file}:${line}` : file);
  fill(byId("problems"), problems.map((problem) =>
    el("li", button(`.problem.${problem.severity === "error" ? "bad" : "warn"}`, [
      el("span.place", el("span.unseen", `${problem.severity}, `), place(problem)),
      el("span",
        problem.intents.length > 0 && prose(`With ${listed(problem.intents)}: `),
        prose(sentence(problem.message)),
        problem.help && el("span.help", prose(sentence(problem.help)))),
    ], () => goTo(problem)))));
}
