// The rows of an evaluation: a spreadsheet, the answers that people reviewed, or both.

/** @typedef {{file: {name: string, data: string} | null, reviewed: boolean}} Choice the file's data is base64 */

import { button, el, fill } from "../dom.js";
import { recall, remember } from "../edit/memory.js";

const LARGEST_FILE_MB = 16;

/** @param {string} intent @param {AbortSignal} signal */
export function rowChooser(intent, signal) {
  const key = `rows:${intent}`;
  /** @type {Choice} */
  const choice = recall(key) ?? { file: null, reviewed: false };
  const status = el("span", { role: "status" });
  const picker = el("input.unseen", { type: "file", accept: ".csv,.tsv,.xlsx,.jsonl" });
  const tick = el("input", { id: "reviewed", type: "checkbox", checked: choice.reviewed });
  const remove = button(".quiet", "Remove the file", () => {
    change({ file: null });
    picker.focus();
  });
  /** @param {Partial<Choice>} changed */
  const change = (changed) => {
    remember(key, Object.assign(choice, changed));
    fill(status, choice.file ? el("b", choice.file.name) : "Drop a spreadsheet here, or choose one");
    remove.hidden = !choice.file;
  };
  /** @param {File | undefined} file */
  const take = async (file) => {
    if (!file) return;
    if (file.size > LARGEST_FILE_MB << 20) throw new Error(`${file.name} is over ${LARGEST_FILE_MB} MB. Use fewer rows, or \`intentd eval\`.`);
    const reader = new FileReader();
    await new Promise((onloadend) => Object.assign(reader, { onloadend }).readAsDataURL(file));
    if (reader.error) throw new Error(`${file.name} cannot be read. Choose a file, and not a folder.`);
    picker.value = ""; // so that the same file can be chosen again, once it is mended
    change({ file: { name: file.name, data: String(reader.result).split(";base64,")[1] ?? "" } });
  };
  picker.onchange = () => take(picker.files?.[0]);
  tick.onchange = () => change({ reviewed: tick.checked });
  // Anywhere on the page, or a near miss would have the browser leave it for the file.
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  addEventListener("drop", (event) => {
    event.preventDefault();
    take(event.dataTransfer?.files[0]);
  }, { signal });
  change({});
  return {
    element: [
      el("label.drop", picker, status, el("span.muted", "Excel, CSV or JSON Lines")),
      el("div.actions", el("label.tick", tick, "Use the answers that were approved or corrected in Review"), remove),
    ],
    chosen() {
      if (!choice.file && !choice.reviewed) throw new Error("Choose a spreadsheet first, or use the answers from Review.");
      return choice;
    },
  };
}
