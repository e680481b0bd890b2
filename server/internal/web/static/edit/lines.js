// Draws the coloured, numbered and underlined text that shows through the editor's textarea.

import { el } from "../dom.js";
import { blockAfter, NO_BLOCK, tokens } from "./highlight.js";

/**
 * @import { Problem } from "./types.d.ts"
 * @typedef {{text: string, block: number, plain: boolean, marks: Problem[], element?: HTMLElement}} Line
 */

// A longer line is data, such as a file in a test, and not worth colouring.
const LONGEST_COLOURED = 2000;

export class Lines {
  #layer;
  /** @type {Line[]} */
  #drawn = [];

  /** @param {HTMLElement} layer */
  constructor(layer) {
    this.#layer = layer;
  }

  /**
   * Redraws the lines that differ from last time, so typing stays quick in a long file.
   * @param {string} text
   * @param {Problem[]} problems
   * @param {boolean} plain whether it is something other than YAML
   */
  draw(text, problems, plain) {
    const marks = Map.groupBy(problems, (problem) => problem.line);
    let block = NO_BLOCK;
    /** @type {Line[]} */
    const lines = text.split("\n").map((text, i) => {
      const line = { text, block, plain: plain || text.length > LONGEST_COLOURED, marks: marks.get(i + 1) ?? [] };
      block = blockAfter(text.slice(0, LONGEST_COLOURED), block);
      return line;
    });

    const old = this.#drawn;
    /** @param {Line} line @param {Line} was */
    const reuse = (line, was) => {
      const same = line.text === was.text && line.block === was.block && line.plain === was.plain &&
        line.marks.length === was.marks.length && line.marks.every((mark, i) => mark === was.marks[i]);
      if (same) line.element = was.element;
      return same;
    };
    const shortest = Math.min(lines.length, old.length);
    let [head, tail] = [0, 0];
    while (head < shortest && reuse(lines[head], old[head])) head++;
    while (head + tail < shortest && reuse(lines[lines.length - 1 - tail], old[old.length - 1 - tail])) tail++;

    for (const line of old.slice(head, old.length - tail)) line.element?.remove();
    const next = lines[lines.length - tail]?.element ?? null;
    for (const line of lines.slice(head, lines.length - tail)) line.element = this.#layer.insertBefore(drawLine(line), next);
    this.#drawn = lines;
  }

  /** Returns the element of a line, counted from 1. @param {number} line */
  element(line) {
    return this.#drawn[line - 1]?.element;
  }

  /** Returns where on the screen a place in a line is. @param {number} line @param {number} index */
  boxAt(line, index) {
    const element = this.element(line) ?? this.#layer;
    let rest = index;
    for (const { firstChild: text } of element.children) {
      if (!(text instanceof Text)) continue;
      if (rest <= text.length) {
        const range = new Range();
        range.setStart(text, rest);
        range.collapse(true);
        return range.getBoundingClientRect();
      }
      rest -= text.length;
    }
    const { x, y, height } = element.getBoundingClientRect();
    return new DOMRect(x + Number.parseFloat(getComputedStyle(element).paddingLeft), y, 0, height);
  }
}

/** Turns a column, which counts characters from 1, into an index of the string. @param {string} text @param {number} column */
export const indexOfColumn = (text, column) => [...text].slice(0, Math.max(column - 1, 0)).join("").length;

/** @param {Line} line */
function drawLine({ text, block, plain, marks }) {
  const ranges = marks.map((mark) => ({
    from: Math.min(indexOfColumn(text, mark.column), text.length - 1), // a mark past the end takes the last character
    to: indexOfColumn(text, mark.end_column),
    severity: mark.severity,
  }));
  const edges = ranges.flatMap((range) => [range.from, range.to]).sort((a, b) => a - b);
  const line = el("div.line");
  line.classList.add(...marks.map((mark) => `has-${mark.severity}`));

  let at = 0;
  for (const [kind, token] of plain ? [["plain", text]] : tokens(text, block)) {
    const end = at + token.length;
    for (const to of [...edges.filter((edge) => edge < end), end]) {
      if (to <= at) continue;
      const span = line.appendChild(el(`span.${kind}`, text.slice(at, to)));
      span.classList.add(...ranges.filter((range) => range.from <= at && at < range.to).map((range) => range.severity));
      at = to;
    }
  }
  return line;
}
