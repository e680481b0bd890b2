// The editor: a transparent textarea over drawn lines, so selection and input methods are the browser's own.

import { byId } from "../dom.js";
import { movedPlace, sharedEnds } from "./history.js";
import { indexOfColumn, Lines } from "./lines.js";

/**
 * @import { Buffer } from "./buffer.js"
 * @import { Problem } from "./types.d.ts"
 */

const INDENT = "  ";

export class Editor {
  area = byId("source", HTMLTextAreaElement);
  #lines = new Lines(byId("lines"));
  /** @type {Buffer | null} */
  #buffer = null;
  /** @type {Problem[]} */
  #problems = [];
  /** Where each file was left. @type {WeakMap<Buffer, {caret: number, top: number}>} */
  #places = new WeakMap();
  #onChange;
  #lastInput = { type: "", caret: 0 };
  // Tab indents only once someone clicks or types here, so tabbing through the page passes by.
  #takesTab = false;

  /** @param {() => void} onChange */
  constructor(onChange) {
    const { area } = this;
    this.#onChange = onChange;
    area.addEventListener("input", (event) => this.#onInput(/** @type {InputEvent} */ (event)));
    area.addEventListener("beforeinput", (event) => event.inputType.startsWith("history") && this.#travel(event, event.inputType === "historyUndo"));
    area.addEventListener("pointerdown", () => (this.#takesTab = true));
    area.addEventListener("blur", () => (this.#takesTab = false));
    area.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Shows a buffer. If its text has changed, the caret stays with the words that it was at. @param {Buffer} buffer */
  show(buffer) {
    const { area } = this;
    const view = byId("editor");
    const isOther = buffer !== this.#buffer;
    if (isOther && this.#buffer) this.#places.set(this.#buffer, { caret: area.selectionStart, top: view.scrollTop });
    const { caret, top } = this.#places.get(buffer) ?? { caret: 0, top: 0 };
    if (isOther || buffer.text !== area.value) {
      const [start, end] = [area.selectionStart, area.selectionEnd].map((place) => (isOther ? caret : movedPlace(place, area.value, buffer.text)));
      area.value = buffer.text;
      area.setSelectionRange(start, end);
      this.#lastInput.type = "";
    }
    this.#buffer = buffer;
    this.#problems = buffer.report?.problems.filter((problem) => problem.file === buffer.path) ?? [];
    this.#lines.draw(area.value, this.#problems, this.#isTable);
    if (isOther) view.scrollTo(0, top);
  }

  /** Puts the caret at a place, and brings it into view. @param {number} line */
  goTo(line, column = 1) {
    const lines = this.area.value.split("\n", Math.max(line, 1));
    const last = lines.pop() ?? "";
    const at = lines.reduce((sum, text) => sum + text.length + 1, indexOfColumn(last, column));
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(at, at);
    this.#lines.element(lines.length + 1)?.scrollIntoView({ block: "center" });
  }

  /** Types over a range, as one step of undo. @param {number} from @param {number} to @param {string} text */
  replace(from, to, text) {
    this.area.setSelectionRange(from, to);
    this.#lastInput.type = "";
    document.execCommand("insertText", false, text); // which, unlike setRangeText, scrolls to the caret
  }

  /** Returns where on the screen a character is. @param {number} index */
  boxAt(index) {
    const lines = this.area.value.slice(0, index).split("\n");
    return this.#lines.boxAt(lines.length, lines[lines.length - 1].length);
  }

  get #isTable() {
    return /\.(csv|tsv|jsonl)(\.copy)?$/.test(this.#buffer?.path ?? "");
  }

  /** A word typed in one go is one step of undo, and so is a run of deleting. @param {InputEvent} event */
  #onInput({ inputType: type, data }) {
    const { value, selectionEnd: caret } = this.area;
    const last = this.#lastInput;
    const isOneKey = type.startsWith("deleteContent") || (type === "insertText" && /^\S$/u.test(data ?? ""));
    const goesOn = caret - last.caret === (type === "deleteContentForward" ? 0 : value.length - (this.#buffer?.text.length ?? 0));
    this.#buffer?.edit(value, type === last.type && (type === "insertCompositionText" || (isOneKey && goesOn)));
    this.#lastInput = { type: isOneKey || data === " " || type === "insertCompositionText" ? type : "", caret };
    this.#takesTab = true;
    this.#onChange();
  }

  /** @param {Event} event @param {boolean} back */
  #travel(event, back) {
    event.preventDefault();
    const before = this.area.value;
    this.#buffer?.travel(back);
    this.#onChange();
    const { value } = this.area;
    if (value === before) return;
    const { head, tail } = sharedEnds(before, value);
    const caret = value.slice(head, value.length - tail).includes("\n") ? head : value.length - tail;
    this.area.setSelectionRange(caret, caret);
    this.#lines.element(value.slice(0, caret).split("\n").length)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.defaultPrevented || event.altKey || event.isComposing) return;
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey) {
      if (key === "z" || (key === "y" && event.ctrlKey)) this.#travel(event, key === "z" && !event.shiftKey);
    } else if (key === "escape") {
      this.#takesTab = false;
    } else if (key === "tab" && this.#takesTab && (!this.#isTable || this.#buffer?.path.endsWith(".tsv"))) {
      event.preventDefault();
      if (this.#isTable) this.#type("\t");
      else this.#indent(event.shiftKey);
    } else if (key === "enter" && !this.#isTable) {
      event.preventDefault();
      this.#breakLine();
    }
  }

  /** @param {string} text */
  #type(text) {
    this.replace(this.area.selectionStart, this.area.selectionEnd, text);
  }

  #lineStart() {
    return this.area.value.slice(0, this.area.selectionStart).lastIndexOf("\n") + 1;
  }

  #breakLine() {
    const before = this.area.value.slice(this.#lineStart(), this.area.selectionStart);
    const margin = " ".repeat(/^ *(- +)*/.exec(before)?.[0].length ?? 0);
    const opensBlock = /:( +[|>][-+]?)? *$/.test(before);
    this.#type(`\n${margin}${opensBlock ? INDENT : ""}`);
  }

  /** @param {boolean} outward */
  #indent(outward) {
    const { value, selectionStart, selectionEnd } = this.area;
    const isCaret = selectionStart === selectionEnd;
    if (isCaret && !outward) return this.#type(INDENT);

    const start = this.#lineStart();
    const end = `${value}\n`.indexOf("\n", isCaret ? selectionEnd : selectionEnd - 1);
    const lines = value.slice(start, end);
    const moved = outward ? lines.replace(/^ {1,2}/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    if (moved === lines) return;
    this.replace(start, end, moved);
    const caret = Math.max(start, selectionStart + moved.length - lines.length);
    this.area.setSelectionRange(isCaret ? caret : start, isCaret ? caret : start + moved.length);
  }
}
