// The Evaluate page: runs labelled rows on the saved file and on the editor's text.

/** @import {Subject, Visit} from "./api.d.ts" */
/** @typedef {{run: string, done: number, rows: number}} Progress */

import { button, count, disclosure, el, fill, messageOf, prose, say, sentence } from "../dom.js";
import { recall, remember } from "../edit/memory.js";
import { Form } from "../form.js";
import { parse } from "../json.js";
import { post, request } from "../service.js";
import { whole } from "./format.js";
import { card, chosenIntent, empty, filter, namesOf, pageHead, select } from "./parts.js";
import { rowChooser } from "./rows.js";
import { scores } from "./scores.js";

/** How to read cells that could mean two things. */
const READINGS = [
  { key: "decimal", label: "The decimal mark", options: [["point", "A point: 1,250.50"], ["comma", "A comma: 1.250,50"]] },
  { key: "dates", label: "The order in dates", options: [["dmy", "Day first"], ["mdy", "Month first"], ["ymd", "Year first"]] },
  { key: "century", label: "The century", options: [["2000", "25 is 2025"], ["1900", "25 is 1925"]] },
  { key: "timezone", label: "The time zone", options: ["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => [zone, zone]) },
];

/** @param {Visit} visit */
export async function show({ params, intents, signal }) {
  const intent = chosenIntent(params, intents);
  if (!intent) return empty("No intents yet", "Write one on the Edit page, and measure it here.");
  const { name } = intent;
  /** @type {Subject} */
  const subject = await post("playground/subject", { intent: name });
  const { path, files, revision } = subject;
  const unsaved = Object.fromEntries(files.map((file) => [file, recall(`draft:${file}`)?.text]).filter(([, text]) => text !== undefined));
  const isEdited = Object.keys(unsaved).length > 0;
  const measured = JSON.stringify([revision, unsaved]);
  const editor = el("a", { href: `./#${encodeURI(path)}` }, "the editor");

  const rows = rowChooser(name, signal);
  const readings = READINGS.map(({ key, label, options }) => ({ key, label, list: select([["", "Go by the file"], ...options], recall(`cells:${name}`)?.[key]) }));
  const cells = el("details", { open: readings.some(({ list }) => list.value) }, el("summary", "How to read the cells"), el("div.pair", readings.map(({ label, list }) => el("label.field", el("span.label", label), list))));
  const facts = subject.context && new Form("Facts for all rows", "unless a column gives them");
  if (subject.context) facts?.fit(subject.context);
  facts?.set(parse(sessionStorage[`facts:${name}`] ?? "null") ?? undefined);
  const error = el("p.note.bad", { role: "alert", hidden: true });
  const progress = el("span.actions", { role: "status" });
  const start = el("button.primary", isEdited ? "Compare" : "Evaluate");
  const results = el("div.stack", { tabIndex: -1 });

  const last = recall(`scores:${name}`);
  if (last) {
    fill(results, last.measured !== measured && el("p.note.warn", "The intent has changed since this was measured. Run it again."), scores(last.report, signal));
  }

  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const stopping = new AbortController();
    const stop = button("", "Stop", () => stopping.abort());
    addEventListener("beforeunload", (leaving) => leaving.preventDefault(), { signal: stopping.signal });
    say(error, "");
    try {
      const context = facts?.get();
      remember(`facts:${name}`, context ?? null);
      const chosen = Object.fromEntries(readings.filter(({ list }) => list.value).map(({ key, list }) => [key, list.value]));
      remember(`cells:${name}`, chosen);
      const order = { intent: name, path, unsaved, context, ...rows.chosen(), cells: chosen };
      fill(results);
      start.replaceWith(stop);
      stop.focus();
      const report = await evaluate(order, AbortSignal.any([signal, stopping.signal]), ({ run, done, rows }) =>
        fill(progress, el("progress", { value: done, max: rows, ariaLabel: "Rows done" }), el("span.muted", `${run === "saved" ? "Saved file" : "Your edit"}: ${whole(done)} of ${count(rows, "row")}. Leaving this page stops it.`)));
      remember(`scores:${name}`, { report, measured });
      fill(results, scores(report, signal)).focus();
    } catch (failure) {
      say(error, stopping.signal.aborted ? "Stopped. No more rows are run." : messageOf(failure));
      cells.open ||= failure instanceof Error && failure.cause === "cells";
    }
    stopping.abort();
    stop.replaceWith(start);
    fill(progress);
  };

  return el("div.stack.narrow",
    pageHead("Evaluate", filter("evaluate", { intent: name }, "intent", "Intent", namesOf(intents))),
    el("form", { onsubmit }, card("Rows with right answers",
      rows.element,
      disclosure("Which columns it needs", () => columns(subject)),
      cells,
      facts?.element,
      el("p", !isEdited
        ? ["Each row is put to the model, with the saved file. To compare an edit with it, make one in ", editor, " and come back without saving."]
        : ["Each row is put to the model twice: with the saved file, and with your unsaved text in ", editor, "."]),
      error,
      el("div.actions", start, progress))),
    results,
  );
}

/** @param {Subject} subject */
function columns({ input, context, output }) {
  /** @param {string[]} fields @param {string} prefix */
  const names = (fields, prefix) => fields.map((name) => `\`${prefix}${name}\``).join(", ");
  return [
    el("p", prose(`For the input: ${names(input, "") || "`input`"}.`)),
    context?.fields && el("p", prose(`For facts that differ from row to row: ${names(context.fields.map(({ name = "" }) => name), "context.")}.`)),
    el("p", prose(`For the right answers, any of: ${names(output, "expect.") || "`expect`"}. These are never sent to the model.`)),
  ];
}

/**
 * Follows the server's events to the last, which is the report as JSON.
 * @param {{file: {name: string} | null}} order @param {AbortSignal} signal @param {(progress: Progress) => void} onProgress
 */
async function evaluate(order, signal, onProgress) {
  const response = await request("playground/evaluate", { method: "POST", body: order, signal });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const { value, done } = await reader.read();
    if (done) throw new Error("intentd stopped before the last row. Start `intentd dev` again.");
    const events = (rest + value).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of events) {
      const [, kind, data] = /^event: (\w+)\ndata: (.*)$/s.exec(event) ?? [];
      if (kind === "report") return data;
      if (kind === "progress") onProgress(JSON.parse(data));
      if (kind !== "refusal") continue;
      const { message, in_cells } = JSON.parse(data);
      throw new Error(message.startsWith(order.file?.name) ? message : sentence(message), { cause: in_cells && "cells" });
    }
  }
}
