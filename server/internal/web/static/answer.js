// An answer as a table of its fields, with each finding beside the field that it concerns.

import { el } from "./dom.js";
import { isObject, steps } from "./json.js";

// Past this many, only fields with findings get a row.
const MOST_ROWS = 300;

export const finding = (issue, tone) =>
  el(`p.finding.${tone}`, el("span.check-name", issue.check || issue.source), el("span", issue.message));

// A file in a test's input is a data: URL, of which only the type means anything to a reader.
const clip = (text) => text.replace(/^(data:[\w/]+;base64,)[\w+/=]{80,}$/, "$1…");

const members = (value) => (isObject(value) || Array.isArray(value) ? Object.entries(value) : []);

/** Returns the fields of a value as rows, depth first. A field that is missing gets a row if it has a finding. */
function rowsOf(value, issues, depth) {
  const byStep = Map.groupBy(issues, (issue) => issue.steps[depth]);
  const missing = isObject(value) ? [...byStep.keys()].filter((name) => name !== undefined && !Object.hasOwn(value, name)) : [];
  const rows = [...members(value), ...missing.map((name) => [name])].flatMap(([name, member]) => {
    const below = rowsOf(member, byStep.get(name) ?? [], depth + 1);
    byStep.delete(name);
    return [{ name: Array.isArray(value) ? `[${name}]` : name, value: member, depth, issues: below.own }, ...below.rows];
  });
  return { rows, own: [...byStep.values()].flat() };
}

function row({ name, value, depth, issues }, tone) {
  const shown =
    members(value).length > 0 ? ""
    : typeof value === "string" && value !== "" ? value
    : (JSON.stringify(value) ?? "(missing)");
  const element = el(issues.length > 0 ? `div.row.flagged.${tone}` : "div.row",
    el("dt", name),
    el("dd", el("span.value", clip(shown)), issues.map((issue) => finding(issue, tone))),
  );
  element.style.setProperty("--depth", depth);
  return element;
}

/** Shows a value, or text that is no JSON, with the issues found in it. */
export function answer(value, issues, tone) {
  const { rows, own } = rowsOf(value, issues.map((issue) => ({ ...issue, steps: steps(issue.path) })), 0);
  const shown = rows.filter((row, i) => i < MOST_ROWS || row.issues.length > 0);
  return [
    rows.length > 0
      ? el("dl.answer", shown.map((one) => row(one, tone)))
      : value !== "" && el("p.text-answer", typeof value === "string" ? value : JSON.stringify(value)),
    shown.length < rows.length && el("p.muted", `${rows.length - shown.length} more fields are in the reply below.`),
    own.length > 0 && el(`div.note.${tone}`, own.map((issue) => finding(issue, tone))),
  ];
}
