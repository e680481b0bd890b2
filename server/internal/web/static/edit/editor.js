// The editor: a transparent textarea over drawn lines, so selection, undo and input methods are the browser's own.

import { Lines, indexOfColumn } from "./lines.js";

const INDENT = "  ";

export class Editor {
  #area;
  #lines;
  #problems = [];
  // Tab indents only once someone clicks or types here, so tabbing through the page passes by.
  #takesTab = false;

  constructor(area, layer, onChange) {
    this.#area = area;
    this.#lines = new Lines(layer);
    area.addEventListener("input", () => {
      this.#takesTab = true;
      this.#draw();
      onChange(area.value);
    });
    area.addEventListener("pointerdown", () => (this.#takesTab = true));
    area.addEventListener("blur", () => (this.#takesTab = false));
    area.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Shows another file, from its top. */
  open(text) {
    this.#problems = [];
    this.#area.value = text;
    this.#area.setSelectionRange(0, 0);
    this.#draw();
    this.#area.closest(".editor").scrollTo(0, 0);
  }

  /** Shows newer text of the same file, and keeps the place. */
  update(text) {
    if (text === this.#area.value) return;
    const { selectionStart, selectionEnd } = this.#area;
    this.#area.value = text;
    this.#area.setSelectionRange(selectionStart, selectionEnd);
    this.#draw();
  }

  underline(problems) {
    this.#problems = problems;
    this.#draw();
  }

  /** Puts the caret at a place, and brings it into view. */
  goTo(line, column = 1) {
    const lines = this.#area.value.split("\n", Math.max(line, 1));
    const last = lines.pop();
    const at = lines.reduce((sum, text) => sum + text.length + 1, indexOfColumn(last, column));
    this.#area.focus({ preventScroll: true });
    this.#area.setSelectionRange(at, at);
    this.#lines.element(lines.length + 1).scrollIntoView({ block: "center" });
  }

  #draw() {
    this.#lines.draw(this.#area.value, this.#problems);
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Escape") {
      this.#takesTab = false;
    } else if (event.key === "Tab" && this.#takesTab) {
      event.preventDefault();
      this.#indent(event.shiftKey);
    } else if (event.key === "Enter") {
      event.preventDefault();
      this.#breakLine();
    }
  }

  #lineStart() {
    return this.#area.value.slice(0, this.#area.selectionStart).lastIndexOf("\n") + 1;
  }

  #breakLine() {
    const before = this.#area.value.slice(this.#lineStart(), this.#area.selectionStart);
    const margin = " ".repeat(/^ *(- +)*/.exec(before)[0].length);
    const opensBlock = /:( +[|>][-+]?)?$/.test(before);
    type(`\n${margin}${opensBlock ? INDENT : ""}`);
  }

  #indent(outward) {
    const { value, selectionStart, selectionEnd } = this.#area;
    const isCaret = selectionStart === selectionEnd;
    if (isCaret && !outward) return type(INDENT);

    const start = this.#lineStart();
    const end = `${value}\n`.indexOf("\n", isCaret ? selectionEnd : selectionEnd - 1);
    const lines = value.slice(start, end);
    const moved = outward ? lines.replace(/^ {1,2}/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    if (moved === lines) return;
    this.#area.setSelectionRange(start, end);
    type(moved);
    const caret = Math.max(start, selectionStart + moved.length - lines.length);
    this.#area.setSelectionRange(isCaret ? caret : start, isCaret ? caret : start + moved.length);
  }
}

// execCommand is the only way to insert text that the browser can undo.
const type = (text) => document.execCommand("insertText", false, text);
