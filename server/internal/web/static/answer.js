// An answer as a table of its fields, with each finding beside the fields that it concerns.

import { el, prose } from "./dom.js";
import { asThousands, at, isNumber, isObject, join, members, steps } from "./json.js";

/**
 * @import { Issue, Json } from "./types.d.ts"
 * @typedef {Issue & {steps: string[]}} Mark an issue on one field
 * @typedef {{name: string, path: string, value: Json | undefined, depth: number, marks: Mark[]}} Row
 */

// Past this many, only fields with findings get a row.
const MOST_ROWS = 300;

/** @param {Issue[]} issues @param {string} tone that of an issue which does more than warn */
const toneOf = (issues, tone) => (issues.every((issue) => issue.on_fail === "warn") ? "warn" : tone);

/** @param {Issue} issue @param {string} tone */
export const finding = (issue, tone) =>
  el(`p.finding.${toneOf([issue], tone)}`, el("span.check-name", issue.check || issue.source), el("span", prose(issue.message)));

/** A file in a test's input is a data: URL, of which only the type means anything to a reader. @param {string} text */
const clip = (text) => text.replace(/^(data:[\w/]+;base64,)[\w+/=]{80,}$/, "$1…");

/** A rule that reads several fields marks each, and speaks at the first. @param {Json} value @param {Issue} issue @returns {Mark[]} */
function marksOf(value, issue) {
  const read = issue.path ? [] : (issue.fields ?? []).filter((field) => at(value, field) !== undefined);
  return (read.length > 0 ? read : [issue.path]).map((path, i) => ({ ...issue, steps: steps(path), message: i === 0 ? issue.message : "" }));
}

/**
 * Returns the fields of a value as rows, depth first. A field that is missing gets a row if it has a finding.
 * @param {Json | undefined} value
 * @param {Mark[]} marks
 * @param {string} pointer
 * @returns {{rows: Row[], own: Mark[]}}
 */
function rowsOf(value, marks, pointer = "", depth = 0) {
  const byStep = Map.groupBy(marks, (mark) => mark.steps[depth]);
  /** @type {Map<string, Json | undefined>} */
  const fields = new Map(members(value));
  for (const name of byStep.keys()) if (isObject(value) && name !== undefined && !fields.has(name)) fields.set(name, undefined);
  const rows = [...fields].flatMap(([name, member]) => {
    const path = join(pointer, name);
    const below = rowsOf(member, byStep.get(name) ?? [], path, depth + 1);
    byStep.delete(name);
    return [{ name: Array.isArray(value) ? `[${name}]` : name, path, value: member, depth, marks: below.own }, ...below.rows];
  });
  return { rows, own: [...byStep.values()].flat() };
}

/** @param {Row} row @param {string} tone */
function row({ name, path, value, depth, marks }, tone) {
  const shown =
    members(value).length > 0 ? ""
    : typeof value === "string" && value !== "" ? value
    : (JSON.stringify(value) ?? "(missing)");
  const lookalike = isNumber(value) && asThousands(shown); // a model that copies a German 1.250 gives 1.25
  const element = el(marks.length > 0 ? `div.row.flagged.${toneOf(marks, tone)}` : "div.row",
    el("dt", name),
    el("dd", el("span.value", clip(shown), lookalike && el("span.muted", ` (a fraction, not ${lookalike})`)), marks.map((mark) => finding(mark, tone))),
  );
  element.dataset.path = path;
  element.style.setProperty("--depth", String(depth));
  return element;
}

/** Shows a value, or text that is no JSON, with the issues found in it. @param {Json} value @param {Issue[]} issues */
export function answer(value, issues, tone = "neutral") {
  const { rows, own } = rowsOf(value, issues.flatMap((issue) => marksOf(value, issue)));
  const shown = rows.filter((row, i) => i < MOST_ROWS || row.marks.length > 0);
  return [
    rows.length > 0
      ? el("dl.answer", shown.map((one) => row(one, tone)))
      : value !== "" && el("p.text-answer", typeof value === "string" ? clip(value) : JSON.stringify(value)),
    shown.length < rows.length && el("p.muted", `${rows.length - shown.length} more fields are not shown.`),
    own.length > 0 && el(`div.note.${toneOf(own, tone)}`, own.map((issue) => finding(issue, tone))),
  ];
}
