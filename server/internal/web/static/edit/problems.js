// The list of problems under the editor.

import { button, byId, count, el, fill, prose, sentence } from "../dom.js";

export function showProblems(problems, path, goTo) {
  const errors = problems.filter((problem) => problem.severity === "error").length;
  const warnings = problems.length - errors;
  const summary = [errors && count(errors, "error"), warnings && count(warnings, "warning")].filter(Boolean).join(", ") || "No problems";
  if (byId("problem-count").textContent !== summary) {
    fill(byId("problem-count"), el(`span.dot.${errors ? "bad" : warnings ? "warn" : "good"}`), summary);
  }

  const place = ({ file, line }) => (file === path ? (line ? `Line ${line}` : "File") : line ? `${file}:${line}` : file);
  fill(byId("problems"), problems.map((problem) =>
    el("li", button(`.problem.${problem.severity === "error" ? "bad" : "warn"}`, [
      el("span.place", el("span.unseen", `${problem.severity}, `), place(problem)),
      el("span", prose(sentence(problem.message)), problem.help && el("span.help", prose(sentence(problem.help)))),
    ], () => goTo(problem)))));
}
