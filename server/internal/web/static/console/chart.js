// A chart of bars over time.

import { el } from "../dom.js";

/**
 * @typedef {{label: string, values: number[], changes: string[]}} Bar with the revisions that came in its time
 * @typedef {{name: string, tone: string}} Series
 * @typedef {{format: (n: number) => string, axis?: (n: number) => string, overlaid?: boolean}} Style overlaid bars each start at zero, and others are stacked
 */

/** Returns the round number at or above n. @param {number} n */
function roundUp(n) {
  const unit = 10 ** Math.floor(Math.log10(n));
  return unit * ([1, 2, 4, 6, 8].find((factor) => factor * unit >= n) ?? 10);
}

/**
 * @param {string} title
 * @param {Series[]} series
 * @param {Bar[]} bars
 * @param {Style} style
 */
export function chart(title, series, bars, { format, axis = format, overlaid = false }) {
  /** @param {Bar} bar */
  const parts = ({ values }) => values.map((value, i) => (overlaid && i > 0 ? value - values[i - 1] : value));
  const top = roundUp(Math.max(...bars.map((bar) => parts(bar).reduce((a, b) => a + b))) || 1);
  /** @param {Bar} bar */
  const describe = (bar) => [
    `${bar.label}: ${series.map(({ name }, i) => `${name} ${format(bar.values[i])}`).join(", ")}`,
    ...bar.changes.map((change) => `new revision ${change}`),
  ].join("; ");

  const columns = bars.map((bar, i) => el(bar.changes.length > 0 ? "div.column.changed" : "div.column", { onpointerenter: () => choose(i) },
    parts(bar).map((value, j) => {
      const part = value > 0 && el(`div.${series[j].tone}`);
      if (part) part.style.height = `${(100 * value) / top}%`;
      return part;
    })));
  const readout = el("p.muted.readout", { ariaLive: "polite" });
  let chosen = bars.length - 1;
  /** @param {number} i */
  const choose = (i) => {
    columns[chosen].classList.remove("chosen");
    chosen = Math.min(Math.max(i, 0), bars.length - 1);
    columns[chosen].classList.add("chosen");
    readout.textContent = describe(bars[chosen]);
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => choose(chosen + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0));
  choose(chosen);

  const marked = bars.some((bar) => bar.changes.length > 0);
  return el("section.card.stack.tight",
    el("div.heading", el("h2", title), el("span.legend.muted",
      series.length > 1 && series.map(({ name, tone }) => el("span", el(`span.dot.${tone}`), name)),
      marked && el("span", el("span.diamond"), "new revision"))),
    el("div.chart",
      el("div.scale", { ariaHidden: "true" }, el("span", axis(top)), el("span", "0")),
      el("div.plot", { tabIndex: 0, role: "img", ariaLabel: `${title}. The left and right arrow keys read out each bar.`, onkeydown }, columns),
      el("div.times", { ariaHidden: "true" }, [0, bars.length - 1].map((i) => el("span", bars[i].label)))),
    readout,
  );
}
