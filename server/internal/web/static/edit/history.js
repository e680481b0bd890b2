// Undo and redo for one file. The browser's own is lost whenever the editor shows another text.

const MOST_STEPS = 200;

export class History {
  /** @type {string[]} */
  #past = [];
  /** @type {string[]} */
  #future = [];

  /** @param {string} before the text before an edit @param {boolean} continues whether that is one step with the last */
  record(before, continues) {
    if (!continues || this.#past.length === 0) this.#past = [...this.#past.slice(1 - MOST_STEPS), before];
    this.#future = [];
  }

  /** Returns the text one step back or forward from now, or now if there is none. @param {string} now @param {boolean} back */
  travel(now, back) {
    const [from, to] = back ? [this.#past, this.#future] : [this.#future, this.#past];
    if (from.length > 0) to.push(now);
    return from.pop() ?? now;
  }
}

/** Returns how many characters two texts share at their start, and then at their end. @param {string} a @param {string} b */
export function sharedEnds(a, b) {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return { head, tail };
}

/** Returns where a place in one text has got to in another. @param {number} place @param {string} before @param {string} after */
export function movedPlace(place, before, after) {
  const { head, tail } = sharedEnds(before, after);
  if (place >= before.length - tail && place > head) return place + after.length - before.length;
  if (place <= head) return place;
  // There are changes on both sides: go to the nearest line that is like the caret's.
  const start = before.lastIndexOf("\n", place - 1) + 1;
  const line = `\n${before.slice(start).split("\n", 1)[0]}\n`;
  const found = [`\n${after}\n`.lastIndexOf(line, start), `\n${after}\n`.indexOf(line, start)].filter((at) => at >= 0);
  const [nearest] = found.sort((a, b) => Math.abs(a - start) - Math.abs(b - start));
  return nearest === undefined ? Math.min(place, after.length - tail) : nearest + place - start;
}
