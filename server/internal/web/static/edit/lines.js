// Draws the coloured, numbered and underlined text that shows through the editor's textarea.

import { el } from "../dom.js";
import { NO_BLOCK, blockAfter, tokens } from "./highlight.js";

// A longer line is data, such as a file in a test, and not worth colouring.
const LONGEST_COLOURED = 2000;

export class Lines {
  #layer;
  #drawn = [];

  constructor(layer) {
    this.#layer = layer;
  }

  /** Redraws the lines that differ from last time, so typing stays quick in a long file. */
  draw(text, problems) {
    const marks = Map.groupBy(problems, (problem) => problem.line);
    let block = NO_BLOCK;
    const lines = text.split("\n").map((text, i) => {
      const line = { text, block, marks: marks.get(i + 1) ?? [] };
      block = blockAfter(text.slice(0, LONGEST_COLOURED), block);
      return line;
    });

    const old = this.#drawn;
    const reuse = (i) => {
      const [line, was] = [lines.at(i), old.at(i)];
      const same = line.text === was.text && line.block === was.block && line.marks.length + was.marks.length === 0;
      if (same) line.element = was.element;
      return same;
    };
    const shortest = Math.min(lines.length, old.length);
    let [head, tail] = [0, 0];
    while (head < shortest && reuse(head)) head++;
    while (head + tail < shortest && reuse(-1 - tail)) tail++;

    for (const line of old.slice(head, old.length - tail)) line.element.remove();
    const next = lines[lines.length - tail]?.element ?? null;
    for (const line of lines.slice(head, lines.length - tail)) line.element = this.#layer.insertBefore(drawLine(line), next);
    this.#drawn = lines;
  }

  /** Returns the element of a line, counted from 1. */
  element(line) {
    return this.#drawn[line - 1]?.element;
  }
}

/** Turns a column, which counts characters from 1, into an index of the string. */
export const indexOfColumn = (text, column) => [...text].slice(0, Math.max(column - 1, 0)).join("").length;

function drawLine({ text, block, marks }) {
  const ranges = marks.map((mark) => ({
    from: Math.min(indexOfColumn(text, mark.column), text.length - 1), // a mark past the end takes the last character
    to: indexOfColumn(text, mark.end_column),
    severity: mark.severity,
  }));
  const edges = ranges.flatMap((range) => [range.from, range.to]).sort((a, b) => a - b);
  const line = el("div.line");
  line.classList.add(...marks.map((mark) => `has-${mark.severity}`));

  let at = 0;
  for (const [kind, token] of text.length > LONGEST_COLOURED ? [["plain", text]] : tokens(text, block)) {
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
